#include "models/corpus/bags.hpp"

#include <mutex>

#include "models/corpus/tally.hpp"
#include "nn/ops.hpp"

namespace models {

namespace {

// FNV-1a, except that fastText widens each byte with its sign.
std::uint32_t fasttext_hash(std::string_view text) {
  std::uint32_t hash = 2166136261;
  for (const char byte : text) {
    const std::uint32_t bits = static_cast<unsigned char>(byte);
    hash = (hash ^ (bits < 0x80 ? bits : bits | 0xffffff00)) * 16777619;
  }
  return hash;
}

}  // namespace

std::vector<std::string> ngrams_of(std::string_view word, NgramLengths lengths) {
  const std::string marked = "<" + std::string(word) + ">";
  std::vector<std::size_t> starts;  // Of each character, and of the end.
  for (std::size_t i = 0; i <= marked.size(); ++i) {
    if ((marked[i] & 0xc0) != 0x80) starts.push_back(i);
  }
  const Index characters = std::ssize(starts) - 1;
  std::vector<std::string> ngrams;
  for (Index first = 0; first < characters; ++first) {
    const Index longest = std::min<Index>(lengths.longest, characters - first);
    for (Index length = std::max(lengths.shortest, 1); length <= longest; ++length) {
      if (length == 1 && (first == 0 || first == characters - 1)) continue;
      ngrams.push_back(marked.substr(starts[first], starts[first + length] - starts[first]));
    }
  }
  return ngrams;
}

Ngrams Ngrams::shared_by(const Vocabulary& words, NgramLengths lengths) {
  Tally seen;
  std::vector<Id> first_word;
  std::vector<bool> is_shared;
  for (Id word = 0; word < words.size(); ++word) {
    for (const std::string& ngram : ngrams_of(words.word(word), lengths)) {
      const Id id = seen.add(ngram);
      first_word.resize(seen.size(), word);
      is_shared.resize(seen.size());
      if (first_word[id] != word) is_shared[id] = true;
    }
  }
  std::vector<std::string> kept;
  for (Id id = 0; id < seen.size(); ++id) {
    if (is_shared[id]) kept.emplace_back(seen.word(id));
  }
  return {lengths, Vocabulary(std::move(kept))};
}

std::optional<Id> Ngrams::find(std::string_view ngram) const {
  return buckets > 0 ? static_cast<Id>(fasttext_hash(ngram) % buckets) : listed.find(ngram);
}

std::vector<Id> Ngrams::of(std::string_view word) const {
  std::vector<Id> ids;
  // fastText's end of a line has none.
  if (size() == 0 || (buckets > 0 && word == "</s>")) return ids;
  for (const std::string& ngram : ngrams_of(word, lengths)) {
    if (const auto id = find(ngram)) ids.push_back(*id);
  }
  return ids;
}

// Made when first asked for, since a query needs only a few.
struct Bags::AllBags {
  std::once_flag making;
  nn::Tensor matrix;
};

Bags::Bags(Vocabulary words, Ngrams ngrams, double word_share)
    : words_(std::move(words)),
      ngrams_(std::move(ngrams)),
      word_share_(word_share),
      all_(std::make_shared<AllBags>()) {}

std::string Bags::row_name(Index row) const {
  if (row < words()) return std::string(words_.word(row));
  if (const Index pair = row - words() - ngrams_.size(); pair >= 0) {
    const Terms::Pair ids = terms.pairs()[pair];
    return fmt::format("{} {}", words_.word(ids >> 32), words_.word(ids & 0xffffffff));
  }
  if (ngrams_.buckets > 0) return fmt::format("[#{}]", row - words());
  return fmt::format("[{}]", ngrams_.listed.word(row - words()));
}

void Bags::add(std::string_view token, nn::Entries& bags) const {
  add(token, words_.find(token), bags);
}

void Bags::add(std::string_view token, std::optional<Id> own_row, nn::Entries& bags) const {
  const std::vector<Id> ids = ngrams_.of(token);
  const auto count = static_cast<double>(ids.size());
  const double own = own_row ? std::max(word_share_, 1 / (count + 1)) : 0;
  if (own_row) bags.add(*own_row, static_cast<float>(own));
  for (const Id id : ids)
    bags.add(static_cast<Id>(words() + id), static_cast<float>((1 - own) / count));
  bags.end_row();
}

const nn::Entries& Bags::of_words() const {
  std::call_once(all_->making, [&] {
    nn::Entries bags;
    for (Id id = 0; id < words(); ++id) add(words_.word(id), id, bags);
    all_->matrix = {{words(), rows()}, std::move(bags)};
  });
  return *all_->matrix.entries();
}

nn::Tensor Bags::sums(const nn::Tensor& table) const {
  if (are_plain()) return table.row_range(0, words());
  of_words();
  return nn::matmul(all_->matrix, table.row_range(0, rows())).value();
}

}  // namespace models
