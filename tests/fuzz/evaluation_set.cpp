#include <cmath>

#include "models/evaluate/scores.hpp"
#include "tests/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto vectors = models::WordVectors::owning(
      models::Vocabulary({"a", "b", "c", "d", "é"}), {1, 0, 0, 1, 1, 1, -1, 2, 0, 0}, 2);
  fuzz::read_as_file(data, size, [](const nn::Path& path) {
    const auto total = score(vectors, models::read_analogies(path)).total;
    fuzz::require(total.correct <= total.answered && total.answered <= total.questions);
  });
  fuzz::read_as_file(data, size, [](const nn::Path& path) {
    const auto result = score(vectors, models::read_word_pairs(path));
    fuzz::require(!(std::abs(result.pearson) > 1.0001 || std::abs(result.spearman) > 1.0001));
  });
  return fuzz::read_as_file(data, size,
                            [](const nn::Path& path) { models::read_dictionary(path); });
}
