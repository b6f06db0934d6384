// All that building, training and extending a model needs.
#pragma once

#include "nn/checks.hpp"
#include "nn/layers/activation.hpp"
#include "nn/layers/dense.hpp"
#include "nn/layers/dropout.hpp"
#include "nn/layers/embedding.hpp"
#include "nn/layers/merging.hpp"
#include "nn/layers/sampled.hpp"
#include "nn/model.hpp"
#include "nn/optimizers.hpp"
#include "nn/parallel.hpp"
#include "nn/registry.hpp"
