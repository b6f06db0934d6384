#include "nn/io/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "nn/base/error.hpp"
#include "nn/cpu/machine.hpp"
#include "nn/cpu/parallel.hpp"

namespace nn {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view unfinished_prefix = ".wordloom-unfinished-";

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

// Repeats pread or pwrite, which may do only part of the work.
template <class Byte>
bool transfer(const auto& call, int descriptor, Index offset, std::span<Byte> bytes) {
  while (!bytes.empty()) {
    errno = EIO;
    const auto done = call(descriptor, bytes.data(), bytes.size(), offset);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    offset += done;
    bytes = bytes.subspan(done);
  }
  return true;
}

}  // namespace

OutputFile::OutputFile(Path path) : path_(std::move(path)) {
  std::error_code ignored;
  if (const int open = descriptor_of(path_); open >= 0) {
    // Opening it anew would empty a file that is being appended to.
    file_ = fdopen(dup(open), "wb");
  } else if (fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored)) {
    file_ = std::fopen(path_.c_str(), "wb");
  } else {
    if (fs::is_symlink(path_, ignored)) path_ = fs::weakly_canonical(path_);
    std::string name = (path_.parent_path() / unfinished_prefix).string() + "XXXXXX";
    const int descriptor = mkostemp(name.data(), O_CLOEXEC);
    check(descriptor >= 0);
    unfinished_ = name;
    struct stat replaced{};
    permissions_ =
        stat(path_.c_str(), &replaced) == 0 ? replaced.st_mode & 0777 : usual_permissions();
    file_ = fdopen(descriptor, "wb");
  }
  check(file_ != nullptr);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!unfinished_.empty()) unlink(unfinished_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void OutputFile::flush() {
  check(std::fflush(file_) == 0);
  start_writing_back(fileno(file_));
}

void OutputFile::close() {
  if (file_ == nullptr) return;
  check(std::fflush(file_) == 0 && (unfinished_.empty() || fsync(fileno(file_)) == 0));
  check(std::fclose(std::exchange(file_, nullptr)) == 0);
}

void OutputFile::commit() {
  close();
  if (unfinished_.empty()) return;

  // File systems without permissions, such as FAT, refuse this, and the file is fine all the same.
  chmod(unfinished_.c_str(), permissions_);
  check(std::rename(unfinished_.c_str(), path_.c_str()) == 0);
  unfinished_.clear();
}

bool OutputFile::is_unfinished(const Path& path) {
  return path.filename().string().starts_with(unfinished_prefix);
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

void write_file(const Path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

int descriptor_of(Path path) {
  std::error_code error;
  const Path descriptors = fs::canonical("/dev/fd", error);
  for (int links = 0; links < 8 && fs::exists(fs::symlink_status(path, error)); ++links) {
    const Path folder = fs::canonical(fs::absolute(path).parent_path(), error);
    if (folder == descriptors) return std::atoi(path.filename().c_str());
    if (!fs::is_symlink(path, error)) break;
    path = folder / fs::read_symlink(path, error);
  }
  return -1;
}

TemporaryFile::TemporaryFile(std::string contents) : contents_(std::move(contents)) {
  std::string name = temporary_folder() + "/.wordloom-temporary-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  check(descriptor >= 0 && unlink(name.c_str()) == 0);
  std::FILE* file = fdopen(descriptor, "r+b");
  check(file != nullptr);
  file_.reset(file, std::fclose);
}

void TemporaryFile::read(std::int64_t offset, std::span<char> bytes) const {
  check(transfer(pread, fileno(file_.get()), offset, bytes));
}

void TemporaryFile::write(std::int64_t offset, std::string_view bytes) {
  check(transfer(pwrite, fileno(file_.get()), offset, std::span(bytes)));
}

void TemporaryFile::truncate(std::int64_t size) {
  check(ftruncate(fileno(file_.get()), size) == 0);
}

Path TemporaryFile::path() const { return fmt::format("/dev/fd/{}", fileno(file_.get())); }

void TemporaryFile::check(bool succeeded) const {
  if (succeeded) return;
  const int cause = errno;
  throw Error("cannot keep {} in {}: {}; set TMPDIR to a folder with room for that", contents_,
              temporary_folder(), std::strerror(cause));
}

FileCopy::FileCopy(const Path& path) {
  std::error_code error;
  const auto written = fs::last_write_time(path, error);
  size_ = fs::file_size(path, error);
  if (error) throw Error("cannot read {}: {}", path.string(), error.message());
  std::FILE* opened = std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  const std::shared_ptr<std::FILE> file(opened, std::fclose);

  constexpr Index part = 16 << 20;
  const auto size = static_cast<Index>(size_);
  data_ = allocate_floats(divide_up(size, sizeof(float)), false);
  std::atomic<int> cause = 0;
  parallel_for(divide_up(size, part), [&](Index i) {
    const std::span bytes(reinterpret_cast<char*>(data_.get()) + i * part,
                          std::min(part, size - i * part));
    if (!transfer(pread, fileno(opened), i * part, bytes)) cause = errno;
  });
  if (fs::last_write_time(path, error) != written || fs::file_size(path, error) != size_)
    throw Error("cannot read {}: it changed while it was being read; try again", path.string());
  if (cause != 0) throw Error("cannot read {}: {}", path.string(), std::strerror(cause));
}

MappedFile::MappedFile(const Path& path) {
  std::error_code error;
  size_ = fs::file_size(path, error);
  if (error) throw Error("cannot read {}: {}", path.string(), error.message());
  if (size_ == 0) return;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* mapped =
      descriptor < 0 ? MAP_FAILED : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  if (descriptor >= 0) ::close(descriptor);
  if (mapped == MAP_FAILED) throw Error("cannot read {}: {}", path.string(), std::strerror(cause));
  data_.reset(static_cast<char*>(mapped), [size = size_](char* data) { munmap(data, size); });
}

std::uint64_t checksum(std::string_view bytes, std::uint64_t seed) {
  const auto absorb = [](std::uint64_t state, std::uint64_t word) {
    return std::rotl((state ^ word) * 0x9e3779b97f4a7c15, 31);
  };
  // Four independent lanes keep the multiplier busy.
  std::array<std::uint64_t, 4> lanes{1, 2, 3, 4};
  const auto absorb_block = [&](const char* block, std::size_t size) {
    std::array<std::uint64_t, 4> words{};
    std::memcpy(words.data(), block, size);
    for (std::size_t i = 0; i < 4; ++i) lanes[i] = absorb(lanes[i], words[i]);
  };
  std::size_t at = 0;
  for (; at + 32 <= bytes.size(); at += 32) absorb_block(bytes.data() + at, 32);
  if (at < bytes.size()) absorb_block(bytes.data() + at, bytes.size() - at);
  std::uint64_t sum = absorb(seed, bytes.size());
  for (const auto lane : lanes) sum = absorb(sum, lane);
  return sum;
}

}  // namespace nn
