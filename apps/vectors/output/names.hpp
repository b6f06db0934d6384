// --names: a table that says what the ids of items stand for.
#pragma once

#include "apps/vectors/commands.hpp"
#include "models/query/lexicon.hpp"

namespace cli {

class Names {
 public:
  Names() = default;

  /// The ids are in the column that has most of the model's items. The names are in
  /// `corpus.column`, or else in the first other column that is not mostly numbers.
  Names(const VectorsOptions& options, const models::Lexicon& lexicon);

  bool are_given() const { return !names_.empty(); }

  /// Empty for an item that the table lacks.
  std::string of(const std::string& item) const;

 private:
  std::map<std::string, std::string> names_;
};

}  // namespace cli
