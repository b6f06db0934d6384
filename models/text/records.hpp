// The text in one column of a table, or one field of JSON Lines.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/text/bytes.hpp"

namespace models {

/// Takes one record's text, and may change it.
using RecordSink = std::function<void(std::string&)>;

/// Reads a CSV or TSV file. Its separator and header are found from its first rows, and `column`
/// matches in any letter case, or is a number. It may be left out if there is only one.
void read_column(TextReader& reader, const std::optional<std::string>& column, bool prefer_tabs,
                 const RecordSink& sink);

/// Whether a text starts with a line that is a JSON object.
bool starts_as_json_lines(std::string_view start);

/// Reads a field of each record of JSON Lines or a JSON array. A string goes to `sink`, and a list
/// to `list_sink`, as its elements with spaces between them and none inside. The field may be left
/// out if there is only one, or one called "text".
void read_json_field(TextReader& reader, const std::optional<std::string>& field,
                     const RecordSink& sink, const RecordSink& list_sink);

}  // namespace models
