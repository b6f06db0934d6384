// What `model.type` chooses: a task, and the network for it. Each type is one file under types/,
// and a program may register more. Nothing else knows a type by its name.
#pragma once

#include "models/types/registry.hpp"
#include "models/types/word_predictor.hpp"
#include "nn/nn.hpp"
