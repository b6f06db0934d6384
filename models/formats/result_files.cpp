#include "models/formats/result_files.hpp"

namespace models {

nn::Path model_path(const nn::Path& path) {
  std::error_code ignored;
  return is_directory(path, ignored) ? path / "model.safetensors" : path;
}

void skip_results(std::vector<nn::Path>& entries, bool is_named) {
  const auto has = [&](const char* name) {
    return std::ranges::count(entries, name, &nn::Path::filename) > 0;
  };
  const bool is_output = has(manifest_name) || has(checkpoint_name) ||
                         (has("run.json") && has("model.safetensors")) ||
                         std::ranges::any_of(entries, nn::OutputFile::is_unfinished);
  if (!is_output) return;
  std::erase_if(entries, [&](const nn::Path& entry) {
    const std::string name = entry.filename();
    return !is_named || name == checkpoint_name || std::ranges::count(result_names, name) > 0;
  });
}

}  // namespace models
