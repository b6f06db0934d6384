// A short cut past ICU, which takes ten times as long, for words in an alphabet.
#pragma once

#include <string>
#include <string_view>

namespace models {

/// Sets `words` to those that `normalize` and then `Breaker::words` would find, with a space after
/// each. Returns false if the text is anything but letters, digits and simple punctuation, or might
/// hold a web token.
bool split_plain_words(std::string_view text, bool lowercase, std::string& words);

}  // namespace models
