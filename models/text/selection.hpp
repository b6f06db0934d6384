// The rows of a table that `corpus.where` keeps.
#pragma once

#include "models/io/records.hpp"
#include "models/text/options.hpp"

namespace models {

/// A test of one cell, such as event=purchase or rating>=4.
struct Condition {
  Condition(const std::string& text, const CorpusOptions& options);

  bool holds_for(std::string_view cell) const;

  std::string column;
  std::string sign;
  std::string value;
  std::optional<std::string> time_format;  ///< Of the cells, if they may be written otherwise.
};

/// What to ask of a table or of JSON Lines, and a sink that passes on only the rows that are kept.
struct Selected {
  Selected(const CorpusOptions& options, std::vector<std::string> keys, RecordSink kept);

  /// Reads a file of either kind.
  void read(TextReader& reader, CorpusFormat format) const;

  Selection selection;
  RecordSink sink;
};

}  // namespace models
