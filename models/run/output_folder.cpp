#include "models/run/output_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "nn/base/error.hpp"

namespace models {
namespace {
namespace fs = std::filesystem;

std::string manifest_line(const nn::Path& path, const std::string& name) {
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 16, '\0');
  std::uint64_t sum = 0;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    sum = nn::checksum({block.data(), static_cast<std::size_t>(file.gcount())}, sum);
  return fmt::format("{:016x} {}", sum, name);
}

void sync_folder(const nn::Path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

OutputFolder::OutputFolder(nn::Path path) : path_(std::move(path)) {
  try {
    open_and_lock();
    for (const auto& entry : fs::directory_iterator(path_)) {
      // Without a lock, they could be those of a run that is still going.
      if (lock_->is_held() && nn::OutputFile::is_unfinished(entry.path()))
        fs::remove_all(entry.path());
    }
    nn::OutputFile(path_ / manifest_name).write("");
    std::ifstream manifest(path_ / manifest_name);
    for (std::string line; std::getline(manifest, line);) ours_.insert(line);
    check_names();
    if (fs::exists(path_ / "earlier") && !fs::is_directory(path_ / "earlier"))
      throw nn::Error("{} is where earlier results go: move it, or choose another --out",
                      (path_ / "earlier").string());
  } catch (...) {
    release();
    throw;
  }
}

OutputFolder::~OutputFolder() { release(); }

void OutputFolder::open_and_lock() {
  std::error_code error;
  for (nn::Path missing = path_; !missing.empty() && !fs::exists(missing, error);
       missing = missing.parent_path()) {
    made_.push_back(missing);
  }
  fs::create_directories(path_, error);
  if (error) throw nn::Error("cannot make the folder {}: {}", path_.string(), error.message());
  lock_.emplace(path_);
}

void OutputFolder::release() {
  discard();
  lock_.reset();
  for (const nn::Path& folder : made_) rmdir(folder.c_str());
}

std::set<std::string> OutputFolder::check_names(const std::vector<nn::Path>& inputs) const {
  std::set<std::string> present;
  for (const std::string name : result_names) {
    const nn::Path file = path_ / name;
    const auto status = fs::symlink_status(file);
    if (!fs::exists(status)) continue;
    std::error_code ignored;
    const bool is_input = std::ranges::any_of(
        inputs, [&](const nn::Path& input) { return fs::equivalent(input, file, ignored); });
    if (is_input || !fs::is_regular_file(status) ||
        !ours_.contains(*present.insert(manifest_line(file, name)).first)) {
      throw nn::Error("{} {}, and would be lost: move it, or choose another --out", file.string(),
                      is_input ? "is part of the corpus" : "is not as a run of train left it");
    }
  }
  return present;
}

void OutputFolder::check_room(double bytes) const {
  const auto free = static_cast<double>(fs::space(path_).available);
  if (free < bytes) {
    throw nn::Error("the results need {:.1f} MB, and the disk of {} has {:.1f} MB of space left",
                    bytes / 1e6, path_.string(), free / 1e6);
  }
}

nn::OutputFile& OutputFolder::add(const std::string& name) {
  return added_.emplace_back(std::piecewise_construct, std::tuple(name), std::tuple(path_ / name))
      .second;
}

bool OutputFolder::has_result() const {
  return std::ranges::any_of(result_names,
                             [&](const char* name) { return fs::exists(path_ / name); });
}

nn::Path OutputFolder::next_earlier() const {
  long long last = 0;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(path_ / "earlier", none))
    last = std::max(last, std::atoll(entry.path().filename().c_str()));
  return path_ / "earlier" / std::to_string(last + 1);
}

// The files are linked, not moved, so that a kill at any moment leaves the result whole somewhere.
void OutputFolder::keep_result(const nn::Path& place) const {
  const nn::Path staged = path_ / ".wordloom-unfinished-earlier";
  try {
    fs::remove_all(staged);
    fs::create_directory(staged, path_);
    std::vector<std::string> names(result_names.begin(), result_names.end());
    names.emplace_back(manifest_name);
    for (const std::string& name : names) {
      if (!fs::exists(path_ / name)) continue;
      std::error_code no_links;
      fs::create_hard_link(path_ / name, staged / name, no_links);
      if (no_links) fs::copy_file(path_ / name, staged / name);
    }
    sync_folder(staged);
    fs::create_directories(place.parent_path());
    fs::rename(staged, place);
    sync_folder(place.parent_path());
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    fs::remove_all(staged, ignored);
    throw nn::Error("cannot keep the earlier result in {}: {}", place.string(),
                    error.code().message());
  }
}

std::vector<std::string> OutputFolder::commit(const nn::Path& earlier) {
  // A run that is killed during the swap may leave files of either result, so both are listed.
  std::set<std::string> lines = check_names();
  for (auto& [name, file] : added_) {
    file.flush();
    lines.insert(manifest_line(file.unfinished_path(), name));
  }
  nn::OutputFile manifest(path_ / manifest_name);
  manifest.write(nn::join({lines.begin(), lines.end()}, "\n") + "\n");
  manifest.close();
  for (auto& [name, file] : added_) file.close();

  if (!earlier.empty()) keep_result(earlier);
  manifest.commit();
  for (const std::string name : result_names) {
    const bool is_replaced = std::ranges::count(nn::names_in(added_), name) > 0;
    if (name == "run.json" || !is_replaced) fs::remove(path_ / name);
  }
  for (auto& [name, file] : added_) file.commit();
  // The result must be on the disk before the checkpoint goes.
  if (fs::exists(path_ / checkpoint_name)) sync_folder(path_);
  fs::remove(path_ / checkpoint_name);
  return nn::names_in(added_);
}

FolderLock::FolderLock(const nn::Path& folder) : path_(folder / ".wordloom-lock") {
  while (true) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0)
      throw nn::Error("cannot write in {}: {}", folder.string(), std::strerror(errno));
    is_held_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
    if (!is_held_ && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw nn::Error("another run is using {}: wait for it, or choose another --out",
                      folder.string());
    }
    // A run that was just ending may have removed the file that this one opened.
    struct stat opened{};
    struct stat named{};
    if (fstat(descriptor_, &opened) == 0 && stat(path_.c_str(), &named) == 0 &&
        opened.st_ino == named.st_ino)
      return;
    close(descriptor_);
  }
}

FolderLock::~FolderLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace models
