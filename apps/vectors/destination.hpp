// Where a command writes vectors, and in which format.
#pragma once

#include <string>
#include <vector>

#include "models/vectors/load.hpp"

namespace cli {

/// It is an error if `output` is one of the `inputs`, or a result of the run in one of them.
void refuse_to_replace(const nn::Path& output, const std::vector<std::string>& inputs);

class Destination {
 public:
  static std::vector<std::string> formats();

  /// Without a `format`, the extension tells. Checks what it can before any input is read.
  Destination(const nn::Path& path, const std::string& format,
              const std::vector<std::string>& inputs);

  /// A safetensors file keeps the tokenizer of `source`.
  void write(const models::WordVectors& vectors, const models::VectorFile& source) const;

  const std::string& format() const { return format_; }
  const std::vector<std::string>& files() const { return files_; }

 private:
  std::string format_;
  std::vector<std::string> files_;
  nn::Path folder_;  // One to create.
};

}  // namespace cli
