// One line of a vector file in text: a word, then its values. Only ASCII separates fields.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/io/numbers.hpp"
#include "nn/base/index.hpp"

namespace models {

/// The parts of `line` between runs of ASCII white space.
std::vector<std::string_view> split_fields(std::string_view line);

/// A value of a vector. Anything but a finite number is an error.
float parse_value(std::string_view field);

/// How many of a line's last fields look like values, right or wrong. The first is always a word.
nn::Index count_values(std::string_view line);

/// Fills `values` from the end of `line`, and returns the word before them. An error tells the
/// cause only: the caller adds the place.
std::string_view parse_row(std::string_view line, std::span<float> values);

}  // namespace models
