#include "expect.hpp"

#include <cmath>
#include <cstdio>

namespace lesson {

std::string as_text(std::span<const float> numbers) {
  std::string text;
  for (const float number : numbers) {
    char digits[32];
    // Adding zero turns -0 into 0.
    std::snprintf(digits, sizeof digits, "%g", std::round(number * 1000.0) / 1000 + 0.0);
    if (!text.empty()) text += ' ';
    text += digits;
  }
  return text.empty() ? "empty" : text;
}

void expect(const std::string& what, const std::vector<float>& given,
            const std::vector<float>& right, const std::string& hint) {
  bool is_close = given.size() == right.size();
  for (std::size_t i = 0; is_close && i < right.size(); ++i)
    is_close = std::abs(given[i] - right[i]) < 1e-3 * (1 + std::abs(right[i]));
  if (is_close) return;
  throw std::runtime_error(what + " should be " + as_text(right) + ", but is " + as_text(given) +
                           (hint.empty() ? "" : ".\n" + hint));
}

}  // namespace lesson
