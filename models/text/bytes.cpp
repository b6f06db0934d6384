// Unpacking. The other half of bytes.hpp, decoding, is in decoder.cpp.
#include "models/text/bytes.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdio>
#include <cstring>
#include <utility>

#include "nn/base/error.hpp"

namespace models {
namespace {

constexpr std::size_t block_size = 1 << 16;

// A file's bytes, inflated if they are gzip. That is zlib's job, since libarchive skips the CRC.
class Input {
 public:
  explicit Input(const nn::Path& path)
      : file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe")) {
    if (file_ == nullptr)
      throw nn::Error("cannot read {}: {}", path.string(), std::strerror(errno));
    const std::string_view start = fill();
    gzip_ = start.starts_with("\x1f\x8b");
    if (gzip_) inflateInit2(&zlib_, MAX_WBITS + 16);
    is_seekable_zip = start.starts_with("PK\3\4") && ftello(file_) == std::ssize(start);
  }
  ~Input() {
    if (gzip_) inflateEnd(&zlib_);
    if (file_ != stdin) std::fclose(file_);
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // libarchive's callback. It cannot throw, so it leaves the cause in `problem`.
  static la_ssize_t read(archive* /*unused*/, void* self, const void** block) {
    auto& input = *static_cast<Input*>(self);
    const std::string_view bytes = input.next();
    *block = bytes.data();
    return input.problem.empty() ? std::ssize(bytes) : -1;
  }

  static la_int64_t seek(archive* /*unused*/, void* self, la_int64_t offset, int whence) {
    auto& input = *static_cast<Input*>(self);
    input.zlib_.avail_in = 0;
    return fseeko(input.file_, offset, whence) == 0 ? ftello(input.file_) : ARCHIVE_FATAL;
  }

  std::string problem;
  bool is_seekable_zip = false;

 private:
  std::string_view fill() {
    const std::size_t size = std::fread(raw_.data(), 1, raw_.size(), file_);
    if (std::ferror(file_) != 0) problem = std::strerror(errno);
    zlib_.next_in = reinterpret_cast<Bytef*>(raw_.data());
    zlib_.avail_in = size;
    return {raw_.data(), size};
  }

  std::string_view next() {
    if (!gzip_) {
      if (zlib_.avail_in == 0) fill();
      return {raw_.data(), std::exchange(zlib_.avail_in, 0)};
    }
    zlib_.next_out = reinterpret_cast<Bytef*>(inflated_.data());
    zlib_.avail_out = inflated_.size();
    while (zlib_.avail_out > 0 && problem.empty()) {
      if (zlib_.avail_in == 0 && fill().empty()) {
        if (!ended_ && problem.empty()) problem = "the archive is truncated";
        break;
      }
      if (ended_ && *zlib_.next_in == 0) {  // Padding, between or after the file's members.
        ++zlib_.next_in;
        --zlib_.avail_in;
        continue;
      }
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      ended_ = status == Z_STREAM_END;
      if (ended_) inflateReset(&zlib_);
      if (!ended_ && status != Z_OK) problem = "the archive is damaged";
    }
    return {inflated_.data(), inflated_.size() - zlib_.avail_out};
  }

  std::FILE* file_;
  z_stream zlib_{};  // Its avail_in counts the unread bytes of raw_, gzip or not.
  bool gzip_ = false;
  bool ended_ = false;
  std::array<char, block_size> raw_;
  std::array<char, block_size> inflated_;
};

// libarchive spells a member's name in the thread's locale, and gives none if it cannot.
struct Utf8Locale {
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous = uselocale(utf8);
  }
  ~Utf8Locale() { uselocale(previous); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

  locale_t previous;
};

bool is_hidden(const nn::Path& member) {
  return std::ranges::any_of(member, [](const nn::Path& part) {
    return part == "__MACOSX" || (part.native().starts_with('.') && part != "." && part != "..");
  });
}

// Word, Excel, OpenDocument and EPUB files are zip archives with these members.
bool is_office_part(std::string_view member) {
  return member == "[Content_Types].xml" || member == "mimetype" || member == "_rels/.rels" ||
         ((member.starts_with("word/") || member.starts_with("xl/") ||
           member.starts_with("docProps/")) &&
          (member.ends_with(".xml") || member.ends_with(".rels")));
}

}  // namespace

nn::Path unpacked_name(nn::Path name) {
  constexpr std::array suffixes{".gz", ".bz2", ".xz", ".zst", ".zstd", ".zip"};
  while (std::ranges::count(suffixes, name.extension()) > 0) name.replace_extension();
  return name;
}

struct ByteReader::State {
  explicit State(const nn::Path& path)
      : input(path), outer_name(path == "-" ? "standard input" : path.string()), name(outer_name) {}

  void check(bool succeeded) const {
    if (!input.problem.empty()) throw nn::Error("cannot read {}: {}", outer_name, input.problem);
    if (succeeded) return;
    const char* cause = archive_error_string(unpacker.get());
    throw nn::Error("cannot read {}: the archive is truncated, damaged or encrypted ({})",
                    outer_name, cause != nullptr ? cause : "no end found");
  }

  Input input;
  std::unique_ptr<archive, decltype(&archive_read_free)> unpacker{archive_read_new(),
                                                                  archive_read_free};
  std::string outer_name;
  std::string name;
  bool in_file = false;
  std::array<char, block_size> block;
};

ByteReader::ByteReader(const nn::Path& path) : state_(std::make_unique<State>(path)) {
  archive* unpacker = state_->unpacker.get();
  if (state_->input.is_seekable_zip) {
    // Only the directory at a zip's end shows that no member is missing.
    archive_read_support_format_zip_seekable(unpacker);
    archive_read_set_seek_callback(unpacker, Input::seek);
  } else {
    archive_read_support_filter_bzip2(unpacker);
    archive_read_support_filter_xz(unpacker);
    archive_read_support_filter_zstd(unpacker);
    archive_read_support_format_zip_streamable(unpacker);
    archive_read_support_format_tar(unpacker);
    archive_read_support_format_raw(unpacker);
    archive_read_support_format_empty(unpacker);
  }
  state_->check(archive_read_open(unpacker, &state_->input, nullptr, Input::read, nullptr) ==
                ARCHIVE_OK);
  state_->in_file = true;
  next_file();
}

ByteReader::~ByteReader() = default;

std::string_view ByteReader::read() {
  if (!state_->in_file) return {};
  const auto size = archive_read_data(state_->unpacker.get(), state_->block.data(), block_size);
  state_->check(size >= 0);
  return {state_->block.data(), static_cast<std::size_t>(size)};
}

bool ByteReader::next_file() {
  State& state = *state_;
  const Utf8Locale locale;
  while (state.in_file) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(state.unpacker.get(), &entry);
    // A warning here is about a member's name that the locale cannot spell.
    state.check(status >= ARCHIVE_WARN);
    if (status == ARCHIVE_EOF) break;
    if (archive_format(state.unpacker.get()) == ARCHIVE_FORMAT_RAW) return true;

    const char* spelled = archive_entry_pathname(entry);
    const std::string member = spelled != nullptr ? spelled : "?";
    if (is_office_part(member)) {
      throw nn::Error("{} is a Word, Excel or similar document; save it as plain text or CSV",
                      state.outer_name);
    }
    if (archive_entry_filetype(entry) != AE_IFREG || is_hidden(member)) continue;
    state.name = state.outer_name + "/" + member;
    return true;
  }
  // The checksum of a compressed tar lies past its last member.
  for (const void* rest = nullptr; Input::read(nullptr, &state.input, &rest) > 0;) continue;
  state.check(true);
  state.in_file = false;
  return false;
}

const std::string& ByteReader::name() const { return state_->name; }

}  // namespace models
