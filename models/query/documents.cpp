#include "models/query/documents.hpp"

#include "nn/cpu/parallel.hpp"

namespace models {

Documents::Documents(Lexicon lexicon, CorpusOptions source, const FolderFilter& filter,
                     const std::function<void(Index)>& progress, const Supply& supply)
    : lexicon_(std::move(lexicon)),
      scan_(scan_through(lexicon_.pipeline(), std::move(source), supply, filter, progress)),
      rows_(scan_.counts.size(), -1),
      size_(scan_.leading_records) {
  for (Id id = 0; id < std::ssize(rows_); ++id) {
    if (scan_.counts[id] > 0) rows_[id] = lexicon_.find_or_build(scan_.words.word(id)).value_or(-1);
    if (rows_[id] < 0) unknown_tokens_ += scan_.counts[id];
  }
  scan_.spool.for_each([&](const std::vector<Id>& ids) {
    for (const Id id : ids) size_ += id < 0 ? -1 - Index{id} : 0;
  });
}

Index Documents::embed(const std::function<void(std::span<const float>)>& sink) const {
  const WordVectors& vectors = lexicon_.vectors();
  const TextVectors& texts = lexicon_.text_vectors();
  const Index width = vectors.dimensions();
  std::vector<Index> rows;
  std::vector<Index> ends{0};
  std::vector<float> values;
  Index empty = 0;

  const auto flush = [&] {
    const Index count = std::ssize(ends) - 1;
    values.resize(count * width);
    nn::parallel_ranges(
        count, width * (1 + std::ssize(rows) / (count + 1)), [&](Index first, Index last) {
          for (Index i = first; i < last; ++i)
            texts.embed(vectors, std::span(rows).subspan(ends[i], ends[i + 1] - ends[i]),
                        std::span(values).subspan(i * width, width));
        });
    sink(values);
    rows.clear();
    ends = {0};
  };
  scan_.for_each_record([&](std::span<const Id> ids) {
    constexpr Index batch = 1 << 20;  // Tokens and values.
    for (const Id id : ids) {
      if (rows_[id] >= 0) rows.push_back(rows_[id]);
    }
    empty += ends.back() == std::ssize(rows) ? 1 : 0;
    ends.push_back(std::ssize(rows));
    if (std::ssize(rows) + std::ssize(ends) * width > batch) flush();
  });
  flush();
  return empty;
}

}  // namespace models
