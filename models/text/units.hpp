// Where sentences end.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "models/text/options.hpp"
#include "models/text/unicode.hpp"

namespace models {

/// Cuts a stream of text into units, with bounded memory. Each unit is passed on in parts, the last
/// of them with `ends` set. A unit may be empty.
class UnitSplitter {
 public:
  using Sink = std::function<void(std::string_view part, bool ends)>;

  UnitSplitter(TextUnit unit, Sink sink) : unit_(unit), sink_(std::move(sink)) {}

  void write(std::string_view text);
  void finish();

 private:
  void add_prose(std::string_view part, bool ends_line);
  void end_paragraph();

  TextUnit unit_;
  Sink sink_;
  Breaker breaker_;
  std::string paragraph_;
  bool line_is_blank_ = true;
};

}  // namespace models
