#include "apps/vectors/notices.hpp"

#include "apps/common/terminal.hpp"
#include "nn/base/error.hpp"

namespace cli {

void notice(std::string_view message) {
  std::fputs(("vectors: " + printable(message) + "\n").c_str(), stderr);
}

models::VectorFile open_vectors(const std::string& path) {
  auto file = models::load_vector_file(path);
  if (file.repeated_words > 0) {
    notice(fmt::format("{} has repeated words; kept the first of each and left out {}", path,
                       nn::with_commas(file.repeated_words)));
  }
  if (file.skipped_rows > 0) {
    notice(fmt::format("{} has rows whose word is empty or ends in a line feed; skipped {}", path,
                       nn::with_commas(file.skipped_rows)));
  }
  return file;
}

}  // namespace cli
