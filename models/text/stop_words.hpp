#pragma once

#include <string>
#include <vector>

#include "models/text/options.hpp"

namespace models {

/// The tokens that `options.stop_words` leaves out, spelled as the tokenizer would spell them. An
/// entry of several tokens, such as "e mail", has spaces between them.
std::vector<std::string> stop_tokens(const CorpusOptions& options);

}  // namespace models
