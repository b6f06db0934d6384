#include "models/corpus/vocabulary.hpp"

#include <absl/container/flat_hash_map.h>

#include <limits>

#include "nn/base/error.hpp"

namespace models {

struct Vocabulary::Table {
  std::vector<std::string> words;
  std::vector<nn::Index> counts;
  absl::flat_hash_map<std::string_view, nn::Id> ids;
};

Vocabulary::Vocabulary() : table_(std::make_shared<Table>()) {}

Vocabulary::Vocabulary(std::vector<std::string> words, std::vector<nn::Index> counts) {
  if (counts.empty()) counts.resize(words.size());
  if (counts.size() != words.size() || words.size() > std::numeric_limits<nn::Id>::max()) {
    throw nn::Error("a vocabulary cannot have {} words and {} counts", words.size(), counts.size());
  }
  const auto table = std::make_shared<Table>();
  table->words = std::move(words);
  table->counts = std::move(counts);
  table->ids.reserve(table->words.size());
  for (nn::Id id = 0; const auto& word : table->words) table->ids.try_emplace(word, id++);
  table_ = table;
}

nn::Index Vocabulary::size() const { return std::ssize(table_->words); }
std::string_view Vocabulary::word(nn::Index id) const& { return table_->words.at(id); }
nn::Index Vocabulary::count(nn::Index id) const { return table_->counts.at(id); }
std::span<const std::string> Vocabulary::words() const& { return table_->words; }
std::span<const nn::Index> Vocabulary::counts() const& { return table_->counts; }

std::optional<nn::Id> Vocabulary::find(std::string_view word) const {
  const auto found = table_->ids.find(word);
  return found == table_->ids.end() ? std::nullopt : std::optional(found->second);
}

Vocabulary Vocabulary::first(nn::Index count) const {
  if (count >= size()) return *this;
  return Vocabulary({words().begin(), words().begin() + count},
                    {counts().begin(), counts().begin() + count});
}

std::vector<nn::Index> frequent_words(const Vocabulary& vocabulary, nn::Index count) {
  const auto counts = vocabulary.counts();
  return nn::top_ids(nn::in_order(vocabulary.size()), count,
                     [&](nn::Index id) { return counts[id]; });
}

}  // namespace models
