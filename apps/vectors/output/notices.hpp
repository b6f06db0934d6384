// What `vectors` says on the side.
#pragma once

#include "models/query/lexicon.hpp"

namespace cli {

/// Prints "vectors: message" on stderr.
void notice(std::string_view message);

/// Loads a file, with a notice of its repeated words.
models::VectorFile open_vectors(const std::string& path);

/// Says which words the lexicon has built from n-grams, or left out of sentences.
void tell_guests(const models::Lexicon& lexicon);

/// The rows of the words in a file with one on each line, in its order and each once. A notice
/// counts the unknown ones.
std::vector<nn::Index> listed_rows(const models::Lexicon& lexicon, const std::string& path,
                                   bool may_build);

/// `source` after each --set. Those may say how a file is stored, or set one of the `more` keys.
models::CorpusOptions with_settings(const models::CorpusOptions& source,
                                    const std::vector<std::string>& settings,
                                    std::vector<std::string> more);

}  // namespace cli
