// The files that a run leaves in its output folder.
#pragma once

#include <array>
#include <vector>

#include "nn/io/files.hpp"

namespace models {

constexpr const char* checkpoint_name = "checkpoint.safetensors";

/// A name does not show who wrote a file, so each result's checksums are listed here.
constexpr const char* manifest_name = ".wordloom-files";

inline constexpr std::array result_names{"vectors.txt", "vectors.bin",    "model.safetensors",
                                         "history.csv", "embeddings.svg", "loss.svg",
                                         "report.html", "run.json"};

/// `path` itself, or the model.safetensors in it if it is a folder.
nn::Path model_path(const nn::Path& path);

/// A FolderFilter that keeps runs' files out of a corpus. Where they were written into the corpus
/// folder itself, only they are skipped; below it, their whole folder is.
void skip_results(std::vector<nn::Path>& entries, bool is_named);

}  // namespace models
