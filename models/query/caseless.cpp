#include "models/query/caseless.hpp"

#include <unicode/normalizer2.h>

#include <algorithm>

#include "nn/base/error.hpp"

namespace models {
namespace {

// One spelling for all that differ only in case, or in how their accents are encoded.
std::string folded(std::string_view word) {
  std::string result;
  if (std::ranges::all_of(word, [](char byte) { return (byte & 0x80) == 0; })) {
    for (const char byte : word) result += byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
    return result;
  }
  UErrorCode status = U_ZERO_ERROR;
  const auto* nfc = icu::Normalizer2::getNFCInstance(status);
  if (nfc == nullptr) throw nn::Error("ICU has no normalisation data: {}", u_errorName(status));
  return nfc->normalize(icu::UnicodeString::fromUTF8(word).foldCase(), status).toUTF8String(result);
}

}  // namespace

Caseless::Caseless(const WordVectors& vectors) {
  std::vector<std::string> words(vectors.size());
  for (nn::Index i = 0; i < vectors.size(); ++i) words[i] = folded(vectors.word(i));
  folded_ = Vocabulary(std::move(words));
}

std::optional<nn::Index> Caseless::find(std::string_view word) const {
  return folded_.find(folded(word));
}

std::vector<nn::Index> Caseless::earliest() const {
  std::vector<nn::Index> rows;
  for (const std::string& word : folded_.words()) rows.push_back(*folded_.find(word));
  return rows;
}

}  // namespace models
