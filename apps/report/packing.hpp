// Numbers as text of few characters. data.js unpacks them.
#pragma once

#include <span>
#include <string>

namespace cli {

/// Two characters for the values' scale, and then so many for each value. A character is one of 90
/// digits, so one of them keeps a value to about 1% of the largest, and four keep a float whole.
std::string packed(std::span<const float> values, int digits = 4);

}  // namespace cli
