// A corpus that a program hands over, in place of files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/io/records.hpp"

namespace models {

using AddRecord = std::function<void(const std::vector<std::string>& tokens)>;
using AddText = std::function<void(const std::string& text)>;

/// Gives records of tokens, which are taken as they are: `[](auto add) { add({"a", "sentence"}); }`
using RecordSupply = std::function<void(const AddRecord&)>;

/// Gives texts, each of which is read as a row of a table would be.
using TextSupply = std::function<void(const AddText&)>;

/// One of these; or none, for the files of `corpus.path`.
struct Supply {
  RecordSupply records{};
  TextSupply texts{};
  RowSupply rows{};
};

}  // namespace models
