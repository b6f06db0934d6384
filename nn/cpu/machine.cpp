#include "nn/cpu/machine.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <malloc.h>
#include <sched.h>
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>
#include <vector>

namespace nn {
namespace {
namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words split(std::istream&& text, char separator) {
  Words parts;
  for (std::string part; std::getline(text, part, separator);) parts.push_back(part);
  return parts;
}

Words split(const std::string& text, char separator) {
  return split(std::istringstream(text), separator);
}

// One of the numbers in a file. No file, "max" and -1 all mean no limit.
double number_in(const fs::path& file, std::size_t position = 0) {
  const Words words = split(std::ifstream(file), ' ');
  const double number = position < words.size() ? std::strtod(words[position].c_str(), nullptr) : 0;
  return number > 0 ? number : INFINITY;
}

// The folders of this process's cgroup and of all above it, in version 2 and in the version 1
// hierarchy that has this controller. Containers, Slurm and systemd each limit another level.
std::vector<fs::path> cgroup_folders(const std::string& root, const std::string& controller) {
  const auto lists = [&](const std::string& names) {
    return std::ranges::count(split(names, ','), controller) > 0;
  };
  std::vector<fs::path> folders;
  for (const std::string& line : split(std::ifstream(root + "/proc/self/cgroup"), '\n')) {
    const Words group = split(line, ':');  // A number, the controllers and the path.
    if (group.size() < 3 || (!group[1].empty() && !lists(group[1]))) continue;
    const fs::path path = line.substr(group[0].size() + group[1].size() + 2);
    for (const std::string& entry : split(std::ifstream(root + "/proc/self/mountinfo"), '\n')) {
      const Words mount = split(entry, ' ');            // The fourth is mounted at the fifth.
      const auto dash = std::ranges::find(mount, "-");  // Then come the type, a name and options.
      if (mount.size() < 5 || mount.end() - dash < 4) continue;
      if (group[1].empty() ? dash[1] != "cgroup2" : dash[1] != "cgroup" || !lists(dash[3]))
        continue;
      folders.emplace_back(root + mount[4]);
      for (const fs::path& part : path.lexically_relative(mount[3])) {
        if (part == "..") break;
        folders.push_back(folders.back() / part);
      }
    }
  }
  return folders;
}

#ifdef __linux__

int allowed_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? CPU_COUNT(&allowed)
             : static_cast<int>(std::thread::hardware_concurrency());
}

// From /proc, because umask() can only read it by changing it for all threads.
mode_t present_umask() {
  std::ifstream status("/proc/self/status");
  mode_t mask = 077;
  for (std::string word; status >> word;) {
    if (word == "Umask:" && status >> word) mask = std::stoi(word, nullptr, 8);
  }
  return mask;
}

#else

int allowed_cores() { return static_cast<int>(std::thread::hardware_concurrency()); }

// For that moment, a file that another thread creates is private.
mode_t present_umask() {
  static const mode_t mask = [] {
    const mode_t before = umask(077);
    umask(before);
    return before;
  }();
  return mask;
}

#endif

}  // namespace

int available_cores(const std::string& root) {
  double cores = allowed_cores();
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    for (const double quota :
         {number_in(folder / "cpu.max") / number_in(folder / "cpu.max", 1),
          number_in(folder / "cpu.cfs_quota_us") / number_in(folder / "cpu.cfs_period_us")}) {
      if (quota > 0) cores = std::min(cores, std::ceil(quota));
    }
  }
  return static_cast<int>(std::max(cores, 1.0));
}

double available_memory(const std::string& root) {
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page;
  for (const fs::path& folder : cgroup_folders(root, "memory"))
    limit = std::min(
        {limit, number_in(folder / "memory.max"), number_in(folder / "memory.limit_in_bytes")});

  // Each limit counts its own kind of use, which statm gives in pages.
  const auto used = [&](std::size_t column) {
    return number_in("/proc/self/statm", column) * page;
  };
  double left = limit - used(1);
  for (const auto& [resource, column] : {std::pair(RLIMIT_AS, 0), std::pair(RLIMIT_DATA, 5)}) {
    if (rlimit shell{}; getrlimit(resource, &shell) == 0)
      left = std::min(left, static_cast<double>(shell.rlim_cur) - used(column));
  }
  return std::isfinite(left) ? std::max(left, 0.0) : limit;
}

unsigned usual_permissions() { return 0666 & ~present_umask(); }

#ifdef __linux__
bool end_with_parent(bool ends) { return prctl(PR_SET_PDEATHSIG, ends ? SIGKILL : 0) == 0; }
void prefer_huge_pages(void* block, std::size_t bytes) { madvise(block, bytes, MADV_HUGEPAGE); }
void start_writing_back(int descriptor) {
  sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}
#else
bool end_with_parent(bool /*ends*/) { return false; }
void prefer_huge_pages(void* /*block*/, std::size_t /*bytes*/) {}
void start_writing_back(int /*descriptor*/) {}
#endif

#ifdef __GLIBC__
void trim_heap() { malloc_trim(0); }

void spare_address_space() {
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, 1);
}
#else
void trim_heap() {}
void spare_address_space() {}
#endif

}  // namespace nn
