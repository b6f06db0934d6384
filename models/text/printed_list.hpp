// Lists that a program printed into the cells of a table.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace models {

/// The items of ['a', 'b'] or (1, 2) by Python, ['a' 'b'] or [1 2] by NumPy, an array of pandas, or
/// {a,b} by PostgreSQL. Nothing for any other cell, such as the name "[REC]". Where a cell
/// `is_likely_one_item`, it takes more to make it a list. Throws for a list that cannot be read
/// whole.
std::optional<std::vector<std::string>> printed_list(std::string_view cell,
                                                     bool is_likely_one_item = false);

/// Throws if this is the "..." that stands for the lost middle of a list.
void refuse_ellipsis(std::string_view item);

}  // namespace models
