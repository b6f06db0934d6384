// One column of a table, or one field of JSON Lines.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/io/bytes.hpp"

namespace models {

/// What is wanted of each row.
struct Selection {
  /// A name in any letter case, a number, or a path such as product.id. It may be left out if there
  /// is only one besides the keys, or a JSON field called "text".
  std::optional<std::string> column{};
  std::vector<std::string> keys{};  ///< Further columns, such as a session and a time.
  nn::Index tested_keys = 0;        ///< So many of the last are only tested, and may be any column.
  std::optional<std::string> delimiter{};  ///< Of a table, if it is not to be found.
  bool is_labelled =
      false;  ///< Any first key is a label, and a column called "text" needs no naming.

  /// The settings that name the keys, for a message.
  const char* key_settings() const { return is_labelled ? "label" : "group_by or order_by"; }
};

struct Record {
  std::string text{};
  std::optional<std::vector<std::string>> list{};  ///< In place of `text`, for a JSON list.
  std::vector<std::string> keys{};
  nn::Index line = 0;
};

/// It may change the record.
using RecordSink = std::function<void(Record&)>;

/// Gives the wanted cells of each row of a table that is in memory.
using RowSupply = std::function<void(const Selection&, const RecordSink&)>;

/// Reads a CSV or TSV file. Its separator and header are found from its first rows.
void read_table(TextReader& reader, const Selection& selection, bool prefer_tabs,
                const RecordSink& sink);

/// Whether a text starts with a line that is a JSON object.
bool starts_as_json_lines(std::string_view start);

/// Reads JSON Lines, or a JSON array of records.
void read_json_records(TextReader& reader, const Selection& selection, const RecordSink& sink);

}  // namespace models
