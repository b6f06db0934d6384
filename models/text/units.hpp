// Where sentences and records end.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "models/io/unicode.hpp"
#include "models/text/options.hpp"

namespace models {

/// What ends after a part of the text. A record holds whole sentences, and may be empty.
enum class Ending { nothing, sentence, record };

/// Cuts a stream of text into units, with bounded memory, and passes each on in parts.
class UnitSplitter {
 public:
  using Sink = std::function<void(std::string_view part, Ending)>;

  UnitSplitter(TextUnit unit, Sink sink) : unit_(unit), sink_(std::move(sink)) {}

  /// Takes whole characters, cut anywhere.
  void write(std::string_view text);

  /// Ends a row of a table, a file of plain text, or everything.
  void end_record();
  void end_file();
  void finish();

 private:
  void add_prose(std::string_view part, bool ends_line);

  TextUnit unit_;
  Sink sink_;
  Breaker breaker_;
  std::string paragraph_;
  bool line_is_blank_ = true;
  bool record_is_open_ = false;
};

}  // namespace models
