// Where a command writes vectors, and in which format.
#pragma once

#include <string>
#include <vector>

#include "apps/vectors/commands.hpp"
#include "apps/vectors/output/answer.hpp"
#include "models/formats/load.hpp"

namespace cli {

/// "-" is standard output.
nn::Path output_path(const std::string& name);

/// Whether writing to this name goes to a pipe, a device or standard output, and replaces nothing.
bool is_stream(const nn::Path& path);

/// It is an error if `output` is one of the `inputs`, or a result of the run in one of them; or,
/// without `overwrite`, if it is any file that exists.
void refuse_to_replace(const nn::Path& output, const std::vector<std::string>& inputs,
                       bool overwrite);

class Destination {
 public:
  static std::vector<std::string> formats();

  /// Without a `format`, the extension tells. Checks what it can before any input is read.
  Destination(const nn::Path& path, const std::string& format,
              const std::vector<std::string>& inputs, bool overwrite);

  void write(const models::TrainedModel& model) const;

  const std::string& format() const { return format_; }
  const std::vector<std::string>& files() const { return files_; }

 private:
  std::string format_;
  std::vector<std::string> files_;
  nn::Path folder_;  // One to create.
};

/// Prints what is said about a written file, but never into it. A mere receipt may be left out.
void tell(const Answer& answer, const VectorsOptions& options, bool is_only_a_receipt);

}  // namespace cli
