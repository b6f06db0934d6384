// Unpacking. The other half of bytes.hpp, decoding, is in decoder.cpp.
#include "models/io/bytes.hpp"

#include <array>

#include "models/io/stream.hpp"
#include "models/io/unicode.hpp"

namespace models {

nn::Path unpacked_name(nn::Path name) {
  constexpr std::array suffixes{".gz", ".bz2", ".xz", ".zst", ".zstd", ".zip"};
  while (std::ranges::count(suffixes, name.extension()) > 0) name.replace_extension();
  return name;
}

bool is_documentation(const nn::Path& name) {
  const std::string stem = normalize(unpacked_name(name).stem().string(), true);
  constexpr std::array stems{"readme", "license", "licence", "copying", "changelog", "citation"};
  return std::ranges::count(stems, stem) > 0 || name.extension() == ".md";
}

struct ByteReader::State {
  // Unpacks `stream` until it is a plain file, and returns true, or an archive to look into.
  bool enter(std::unique_ptr<Stream> stream) {
    constexpr std::size_t deepest = 8;
    for (std::size_t depth = archives.size(); decompress(stream); ++depth) {
      if (depth >= deepest) break;
    }
    if (archives.size() >= deepest || decompress(stream))
      stream->fail("it is packed too many times over");
    name = stream->name;
    if (auto archive = open_archive(stream)) {
      archives.push_back(std::move(archive));
      return false;
    }
    file = std::move(stream);
    return true;
  }

  std::vector<std::unique_ptr<Archive>> archives;  // Each lies in the one before.
  std::unique_ptr<Stream> file;
  std::string name;
  std::uint64_t checksum = 0;
};

ByteReader::ByteReader(const nn::Path& path) : state_(std::make_unique<State>()) {
  if (!state_->enter(open_stream(path))) next_file();
}

ByteReader::~ByteReader() = default;

std::string_view ByteReader::read() {
  const std::string_view block = state_->file ? state_->file->read() : "";
  if (!block.empty()) state_->checksum = nn::checksum(block, state_->checksum);
  return block;
}

bool ByteReader::next_file() {
  state_->file.reset();
  while (!state_->archives.empty()) {
    auto member = state_->archives.back()->next();
    if (!member) {
      state_->archives.pop_back();
    } else if (state_->enter(std::move(member))) {
      return true;
    }
  }
  return false;
}

bool ByteReader::is_in_archive() const { return !state_->archives.empty(); }
const std::string& ByteReader::name() const { return state_->name; }
std::uint64_t ByteReader::checksum() const { return state_->checksum; }

}  // namespace models
