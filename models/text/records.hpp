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
/// matches in any letter case. It may be left out if there is only one.
void read_column(TextReader& reader, const std::optional<std::string>& column, bool prefer_tabs,
                 const RecordSink& sink);

/// Reads a field that holds a string or a list of tokens. It may be left out if there is only one.
void read_json_field(TextReader& reader, const std::optional<std::string>& field,
                     const RecordSink& sink);

/// Column or field names for a message, cut short if they are long or many.
std::string quoted_names(const std::vector<std::string>& names);

}  // namespace models
