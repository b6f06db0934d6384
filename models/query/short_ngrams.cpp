#include "models/query/short_ngrams.hpp"

#include "models/corpus/tally.hpp"

namespace models {
namespace {

constexpr NgramLengths short_lengths{2, 3};

// A script with thousands of characters has more runs than are worth their memory. Words come by
// frequency, so those of the rarest are left out.
constexpr Index most_short_ngrams = 100'000;

}  // namespace

ShortNgrams::ShortNgrams(const WordVectors& vectors) : vectors_(vectors) {
  const Index width = vectors.dimensions();
  Tally seen;
  std::vector<Index> counts;
  for (Index word = 0; word < vectors.size() && seen.size() < most_short_ngrams; ++word) {
    for (const std::string& run : ngrams_of(vectors.word(word), short_lengths)) {
      const Id id = seen.add(run);
      counts.resize(seen.size());
      sums_.resize(seen.size() * width);
      ++counts[id];
      for (Index d = 0; const float value : vectors.row(word)) sums_[id * width + d++] += value;
    }
  }
  std::vector<std::string> runs;
  for (Id id = 0; id < seen.size(); ++id) runs.emplace_back(seen.word(id));
  runs_ = Vocabulary(std::move(runs), std::move(counts));
}

std::optional<std::vector<float>> ShortNgrams::build(std::string_view word) const {
  std::vector<float> mean(vectors_.dimensions());
  float total = 0;
  for (const std::string& run : ngrams_of(word, short_lengths)) {
    const auto id = runs_.find(run);
    if (!id) continue;
    const float weight = 1 / static_cast<float>(runs_.count(*id));
    total += weight;
    for (std::size_t d = 0; d < mean.size(); ++d)
      mean[d] += weight * weight * sums_[*id * mean.size() + d];
  }
  if (word.empty() || total == 0) return std::nullopt;
  for (float& value : mean) value /= total;
  return mean;
}

}  // namespace models
