// The tokens that the `standard` tokenizer adds to Unicode's words.
#pragma once

#include <string_view>

namespace models {

/// The first link, e-mail address, hashtag, mention, emoji, or name such as C++ or IL-2, in a text
/// without white space; or an empty view at its end.
std::string_view find_web_token(std::string_view text);

}  // namespace models
