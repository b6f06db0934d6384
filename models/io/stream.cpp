#include "models/io/stream.hpp"

#include <cstring>

#include "nn/base/error.hpp"

namespace models {
namespace {

class FileStream : public Stream {
 public:
  explicit FileStream(const nn::Path& path)
      : Stream(path == "-" ? "standard input" : path.string()),
        file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe")) {
    if (file_ == nullptr) fail(std::strerror(errno));
  }

  ~FileStream() override {
    if (file_ != stdin) std::fclose(file_);
  }

  nn::Path regular_file() const override {
    std::error_code ignored;
    return file_ != stdin && std::filesystem::is_regular_file(name, ignored) ? name : "";
  }

 private:
  std::size_t produce(std::span<char> room) override {
    const std::size_t size = std::fread(room.data(), 1, room.size(), file_);
    if (std::ferror(file_) != 0) fail(std::strerror(errno));
    return size;
  }

  std::FILE* file_;
};

}  // namespace

std::string_view Stream::peek() {
  while (size_ < block_.size() && !ended_) {
    const std::size_t more = produce(std::span(block_).subspan(size_));
    size_ += more;
    ended_ = more == 0;
  }
  return {block_.data(), size_};
}

std::string_view Stream::read() {
  const std::string_view block = peek();
  size_ = 0;
  return block;
}

void Stream::fail(std::string_view cause) const {
  throw nn::Error("cannot read {}: {}", name, cause);
}

std::unique_ptr<Stream> open_stream(const nn::Path& path) {
  return std::make_unique<FileStream>(path);
}

}  // namespace models
