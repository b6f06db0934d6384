#include "models/corpus/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "nn/base/error.hpp"

namespace models {
namespace {

constexpr nn::Index id_bytes = sizeof(nn::Id);

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

void check(bool succeeded) {
  if (succeeded) return;
  const int cause = errno;
  throw nn::Error(
      "cannot keep the corpus's tokens in {}: {}; set TMPDIR to a folder with 4 free "
      "bytes for each token",
      temporary_folder(), std::strerror(cause));
}

// Repeats pread or pwrite, which may do only part of the work.
template <class Byte>
void transfer(const auto& call, std::FILE* file, nn::Index first, std::span<Byte> bytes) {
  for (nn::Index offset = first * id_bytes; !bytes.empty();) {
    errno = EIO;
    const auto done = call(fileno(file), bytes.data(), bytes.size(), offset);
    if (done < 0 && errno == EINTR) continue;
    check(done > 0);
    offset += done;
    bytes = bytes.subspan(done);
  }
}

}  // namespace

Spool::Spool() {
  std::string name = temporary_folder() + "/.wordloom-tokens-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  check(descriptor >= 0);
  file_.reset(fdopen(descriptor, "r+b"));
  check(unlink(name.c_str()) == 0 && file_ != nullptr);
}

void Spool::flush() {
  write(size_, unwritten_);
  size_ += std::ssize(unwritten_);
  unwritten_.clear();
}

void Spool::read(nn::Index first, std::span<nn::Id> out) const {
  if (first < 0 || first + std::ssize(out) > size_) {
    throw nn::Error("cannot read {} ids from position {} of {}", out.size(), first, size_);
  }
  transfer(pread, file_.get(), first, std::as_writable_bytes(out));
}

void Spool::write(nn::Index first, std::span<const nn::Id> ids) {
  transfer(pwrite, file_.get(), first, std::as_bytes(ids));
}

void Spool::for_each(const std::function<void(std::vector<nn::Id>&)>& visit) const {
  std::vector<nn::Id> ids;
  for (nn::Index first = 0; first < size_; first += block) {
    ids.resize(std::min(block, size_ - first));
    read(first, ids);
    visit(ids);
  }
}

void Spool::rewrite(const std::function<void(std::vector<nn::Id>&)>& edit) {
  nn::Index written = 0;
  for_each([&](std::vector<nn::Id>& ids) {
    edit(ids);
    write(written, ids);
    written += std::ssize(ids);
  });
  size_ = written;
  check(ftruncate(fileno(file_.get()), size_ * id_bytes) == 0);
}

}  // namespace models
