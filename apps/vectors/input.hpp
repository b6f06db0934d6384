// What the commands read besides their arguments: models, lists of words, settings and queries.
#pragma once

#include <functional>

#include "apps/vectors/commands.hpp"
#include "apps/vectors/output/answer.hpp"
#include "models/query/lexicon.hpp"

namespace cli {

/// Loads a file, with a notice of the rows that it left out.
models::TrainedModel open_model(const std::string& path);

/// The rows of the words in a file with one on each line, in its order and each once. A notice
/// counts the unknown ones.
std::vector<nn::Index> listed_rows(models::Lexicon& lexicon, const std::string& path,
                                   bool may_build);

/// The rows that --among and --min-count allow as answers, ascending; or none, if all are allowed.
std::vector<nn::Index> allowed_answers(models::Lexicon lexicon, const VectorsOptions& options);

/// `source` after each --set. Those may say how a file is stored, or set one of the `more` keys.
models::CorpusOptions with_settings(const models::CorpusOptions& source,
                                    const std::vector<std::string>& settings,
                                    std::vector<std::string> more);

/// Prints the answer to each line of standard input that is not blank. A query that fails does not
/// end the rest, and in JSON it still gets its line. `usage` says what a line holds.
void answer_lines(const VectorsOptions& options, const char* usage,
                  const std::function<Answer(const std::string& line)>& answer_to);

/// It is an error if the vectors come from standard input too.
void check_input_is_free(const VectorsOptions& options);

}  // namespace cli
