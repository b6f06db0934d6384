// How a check compares an answer's numbers with the right ones.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace lesson {

/// Such as "0.5 -1 0.245".
std::string as_text(std::span<const float> numbers);

/// Unless the numbers are close, throws "WHAT should be RIGHT, but is GIVEN. HINT".
void expect(const std::string& what, const std::vector<float>& given,
            const std::vector<float>& right, const std::string& hint = "");

}  // namespace lesson
