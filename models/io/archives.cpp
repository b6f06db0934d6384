// tar and zip through libarchive, with the checks of their ends that it leaves out.
#include <absl/cleanup/cleanup.h>
#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <cstring>
#include <optional>
#include <utility>

#include "models/io/stream.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t tar_block = 512;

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

// The oldest tars have no signature, only a checksum of the header, which counts itself as spaces.
bool is_tar(std::string_view start) {
  if (start.size() < tar_block) return false;
  if (start.substr(257, 6) == "ustar\0"sv || start.substr(257, 8) == "ustar  \0"sv) return true;
  long sum = 0;
  for (std::size_t i = 0; i < tar_block; ++i)
    sum += i >= 148 && i < 156 ? ' ' : static_cast<unsigned char>(start[i]);
  return std::strtol(std::string(start.substr(148, 8)).c_str(), nullptr, 8) == sum;
}

// A zip ends with a record of where its directory lies. If that is elsewhere, or more follows, the
// file was cut or joined to another, and the directory does not list all that it holds.
bool zip_ends_well(std::string_view bytes) {
  const auto number = [&](std::size_t at, std::size_t size) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes.data() + at, size);
    return value;
  };
  const std::size_t tail = bytes.size() - std::min<std::size_t>(bytes.size(), 1 << 17);
  const std::size_t found = bytes.substr(tail).rfind("PK\5\6");
  const std::size_t end = tail + found;
  if (found == std::string_view::npos || end + 22 > bytes.size()) return false;
  if (bytes.find_first_not_of('\0', end + 22 + number(end + 20, 2)) != std::string_view::npos)
    return false;
  const bool is_zip64 = end >= 76 && bytes.substr(end - 20).starts_with("PK\6\7");
  return is_zip64 ? number(end - 12, 8) == end - 76
                  : number(end + 12, 4) + number(end + 16, 4) == end;
}

class LibArchive : public Archive {
 public:
  LibArchive(std::unique_ptr<Stream> source, bool is_zip)
      : source_(std::move(source)), is_zip_(is_zip) {
    is_zip ? open_zip() : open_tar();
  }

  std::unique_ptr<Stream> next() override {
    // libarchive spells a member's name in the thread's locale, and gives none if it cannot.
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const absl::Cleanup restore = [previous = uselocale(utf8)] { uselocale(previous); };
    while (true) {
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(reader_.get(), &entry);
      if (status == ARCHIVE_EOF) break;
      // A warning here is about a member's name that the locale cannot spell.
      check(status == ARCHIVE_OK || status == ARCHIVE_WARN);
      const char* spelled = archive_entry_pathname(entry);
      const std::string member = spelled != nullptr ? spelled : "?";
      if (is_office_part(member)) {
        throw nn::Error("{} is a Word, Excel or similar document; save it as plain text or CSV",
                        source_->name);
      }
      if (archive_entry_filetype(entry) == AE_IFREG && !is_hidden(member))
        return std::make_unique<Member>(*this, source_->name + "/" + member);
    }
    // A tar closes with blocks of zeros. Without them it was cut between two members.
    if (!is_zip_ &&
        bytes_read_ < archive_read_header_position(reader_.get()) + std::int64_t{tar_block})
      source_->fail("the archive is truncated");
    return nullptr;
  }

 private:
  class Member : public Stream {
   public:
    Member(LibArchive& owner, std::string member_name)
        : Stream(std::move(member_name)), owner_(owner) {}

   private:
    std::size_t produce(std::span<char> room) override {
      const auto size = archive_read_data(owner_.reader_.get(), room.data(), room.size());
      owner_.check(size >= 0);
      return size;
    }

    LibArchive& owner_;
  };

  void open_tar() {
    archive_read_support_format_tar(reader_.get());
    archive_read_set_options(reader_.get(), "tar:read_concatenated_archives");
    const auto read = [](archive* /*unused*/, void* self, const void** block) -> la_ssize_t {
      auto& owner = *static_cast<LibArchive*>(self);
      try {
        const std::string_view bytes = owner.source_->read();
        *block = bytes.data();
        owner.bytes_read_ += std::ssize(bytes);
        return std::ssize(bytes);
      } catch (...) {  // It must not pass through C.
        owner.failure_ = std::current_exception();
        return ARCHIVE_FATAL;
      }
    };
    check(archive_read_open(reader_.get(), this, nullptr, read, nullptr) == ARCHIVE_OK);
  }

  // Only the directory at a zip's end shows that no member is missing, so a pipe is stored first.
  void open_zip() {
    nn::Path file = source_->regular_file();
    if (file.empty()) {
      copy_.emplace("a zip archive from a pipe");
      for (std::string_view block; !(block = source_->read()).empty();
           bytes_read_ += std::ssize(block))
        copy_->write(bytes_read_, block);
      file = copy_->path();
    }
    if (!zip_ends_well(nn::MappedFile(file).bytes()))
      source_->fail("the archive is truncated, or joined to another");
    archive_read_support_format_zip_seekable(reader_.get());
    check(archive_read_open_filename(reader_.get(), file.c_str(), 1 << 16) == ARCHIVE_OK);
  }

  void check(bool succeeded) const {
    if (failure_) std::rethrow_exception(failure_);
    if (succeeded) return;
    const char* cause = archive_error_string(reader_.get());
    source_->fail(fmt::format("the archive is truncated, damaged or encrypted ({})",
                              cause != nullptr ? cause : "no end found"));
  }

  std::unique_ptr<Stream> source_;
  bool is_zip_;
  std::optional<nn::TemporaryFile> copy_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
  std::int64_t bytes_read_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Archive> open_archive(std::unique_ptr<Stream>& stream) {
  const bool is_zip = stream->peek().starts_with("PK\3\4");
  if (!is_zip && !is_tar(stream->peek())) return nullptr;
  return std::make_unique<LibArchive>(std::move(stream), is_zip);
}

}  // namespace models
