// model.safetensors: the one reader and the one writer. docs/formats.md has the layout.
#pragma once

#include "models/model/trained_model.hpp"
#include "nn/io/safetensors.hpp"

namespace models {

/// Neither copies the tables: the file and the model share them.
nn::Safetensors to_model_file(const TrainedModel& model);
TrainedModel read_model(const nn::Safetensors& file, bool checks_values = true);

void save_model(const TrainedModel& model, const nn::Path& path);

/// Whether this file has vectors in that layout, and not just any arrays.
bool is_model_file(const nn::Safetensors& file);

/// Words and their counts, as the arrays NAME/bytes, NAME/offsets and NAME/counts.
void add_vocabulary(nn::Safetensors& file, const Vocabulary& words,
                    const std::string& name = "vocabulary");
Vocabulary read_vocabulary(const nn::Safetensors& file, const std::string& name = "vocabulary");

/// Little-endian numbers of one of safetensors' types F16, BF16, F32 and F64.
std::vector<float> as_floats(std::string_view bytes, const std::string& dtype);

std::string python_notes_in(const nn::Safetensors& file);

}  // namespace models
