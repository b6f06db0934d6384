// Queries from standard input.
#pragma once

#include <functional>

#include "apps/vectors/commands.hpp"
#include "apps/vectors/output/answer.hpp"

namespace cli {

/// Prints the answer to each line that is not blank. A query that fails does not end the rest, and
/// in JSON it still gets its line. `usage` says what a line holds.
void answer_lines(const VectorsOptions& options, const char* usage,
                  const std::function<Answer(const std::string& line)>& answer_to);

/// It is an error if the vectors come from standard input too.
void check_input_is_free(const VectorsOptions& options);

}  // namespace cli
