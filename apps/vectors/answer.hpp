// A command's result, for people and for programs.
#pragma once

#include <nlohmann/json.hpp>

#include "apps/common/program.hpp"
#include "nn/base/error.hpp"
#include "nn/io/fields.hpp"

namespace cli {

struct Answer {
  std::string text{};
  nn::Json json{};

  /// The JSON is one line of ASCII, so no word in it can act on a terminal.
  void print(bool as_json) const {
    cli::print(as_json ? json.dump(-1, ' ', true, nn::Json::error_handler_t::replace) + "\n"
                       : text);
  }
};

/// A cosine or a correlation in a table.
inline std::string four_places(double value) {
  return std::isnan(value) ? "n/a" : fmt::format("{:.4f}", value);
}

/// A float in JSON, without the noise digits that widening it would add.
inline double as_written(float value) { return std::stod(fmt::format("{}", value)); }

}  // namespace cli
