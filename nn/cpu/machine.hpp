// What this process may use of the machine. `root` is where /proc and /sys are, which tests move.
#pragma once

#include <string>

namespace nn {

/// Its affinity mask, capped by the quotas of its cgroups.
int available_cores(const std::string& root = "");

/// The bytes that it may still take, within the machine's memory, its cgroups' limits and ulimit.
double available_memory(const std::string& root = "");

}  // namespace nn
