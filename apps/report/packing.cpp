#include "apps/report/packing.hpp"

#include <algorithm>
#include <cmath>

namespace cli {
namespace {

constexpr long base = 90;

// The digits run from # to ~, without the two characters that the page would have to escape.
void append_digits(long number, int digits, std::string& text) {
  for (; digits > 0; --digits, number /= base) {
    long code = '#' + number % base;
    code += code >= '<' ? 1 : 0;
    code += code >= '\\' ? 1 : 0;
    text += static_cast<char>(code);
  }
}

}  // namespace

std::string packed(std::span<const float> values, int digits) {
  float largest = 1e-30F;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  // The scale is a power of 2, in steps of 1/31.
  const double steps = std::ceil(31 * std::log2(largest));
  const double middle = std::pow(base, digits) / 2 - 1;
  const double factor = middle / std::exp2(steps / 31);
  std::string text;
  append_digits(static_cast<long>(steps) + base * base / 2, 2, text);
  for (const float value : values)
    append_digits(std::lround(middle + value * factor), digits, text);
  return text;
}

}  // namespace cli
