// A model's pipeline in its file. docs/formats.md has the layout.
#pragma once

#include "models/corpus/pipeline.hpp"
#include "nn/io/safetensors.hpp"

namespace models {

void add_pipeline(nn::Safetensors& file, const Pipeline& pipeline);

/// Nothing for a file that names no tokenizer, as other people's do not.
std::optional<Pipeline> read_pipeline(const nn::Safetensors& file);

}  // namespace models
