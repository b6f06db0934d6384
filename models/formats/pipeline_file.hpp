// A model's pipeline in its file. docs/formats.md has the layout.
#pragma once

#include "models/corpus/pipeline.hpp"
#include "nn/io/safetensors.hpp"

namespace models {

void add_pipeline(nn::Safetensors& file, const Pipeline& pipeline);
Pipeline read_pipeline(const nn::Safetensors& file);

}  // namespace models
