#include "models/run/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "nn/base/error.hpp"

namespace models {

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
