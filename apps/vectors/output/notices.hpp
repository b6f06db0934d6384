// What `vectors` says on the side.
#pragma once

#include "models/query/lexicon.hpp"

namespace cli {

/// Prints "vectors: message" on stderr.
void notice(std::string_view message);

/// Says which words were built from n-grams, or left out of sentences.
void tell_notes(const models::Lexicon::Notes& notes);

}  // namespace cli
