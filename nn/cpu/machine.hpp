// All that differs between operating systems. Elsewhere the code uses only C++ and POSIX.
#pragma once

#include <cstddef>
#include <string>

namespace nn {

/// This process's affinity mask, capped by the quotas of its cgroups. `root` is where /proc and
/// /sys are, which tests move.
int available_cores(const std::string& root = "");

/// The bytes that it may still take, within the machine's memory, its cgroups' limits and ulimit.
double available_memory(const std::string& root = "");

/// The permissions that a new file gets, by the umask.
unsigned usual_permissions();

/// Whether this process is to be killed when its parent ends. Returns false if it cannot be.
bool end_with_parent(bool ends);

// The rest are hints, which a system may ignore.

/// Huge pages spare a large table most of its address translations.
void prefer_huge_pages(void* block, std::size_t bytes);

/// Starts a file's bytes on their way to the disk, and does not wait.
void start_writing_back(int descriptor);

/// Gives memory that malloc has kept back to the system.
void trim_heap();

/// malloc reserves 64 MiB of addresses for each thread, which under ulimit -v a model needs.
void spare_address_space();

}  // namespace nn
