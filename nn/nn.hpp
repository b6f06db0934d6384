// All that building, training and extending a model needs.
#pragma once

#include "nn/cpu/parallel.hpp"
#include "nn/graph/checks.hpp"
#include "nn/graph/registry.hpp"
#include "nn/layers/activation.hpp"
#include "nn/layers/attention.hpp"
#include "nn/layers/bags.hpp"
#include "nn/layers/dense.hpp"
#include "nn/layers/dropout.hpp"
#include "nn/layers/embedding.hpp"
#include "nn/layers/merging.hpp"
#include "nn/layers/normalization.hpp"
#include "nn/layers/pooling.hpp"
#include "nn/layers/recurrent.hpp"
#include "nn/layers/sampled.hpp"
#include "nn/train/model.hpp"
#include "nn/train/optimizers.hpp"
