#include "models/types/kneser_ney.hpp"

namespace models {

KneserNey::Key KneserNey::key_of(std::span<const nn::Id> ids) {
  Key key;
  key.fill(-2);
  std::ranges::copy(ids, key.begin());
  return key;
}

void KneserNey::add(std::span<const nn::Id> ngram) {
  for (; !ngram.empty(); ngram = ngram.subspan(1)) {
    const nn::Index count = ++counts_[key_of(ngram)];
    Followers& followers = contexts_[key_of(ngram.first(ngram.size() - 1))];
    ++followers.total;
    once_[ngram.size()] += count == 1 ? 1 : count == 2 ? -1 : 0;
    twice_[ngram.size()] += count == 2 ? 1 : count == 3 ? -1 : 0;
    if (count > 1) return;  // The shorter n-gram has already been seen after this first word.
    ++followers.distinct;
  }
}

double KneserNey::probability(std::span<const nn::Id> ngram) const {
  double probability = 1 / static_cast<double>(vocabulary_size_);
  for (std::size_t length = 1; length <= ngram.size(); ++length) {
    const auto ending = ngram.last(length);
    const auto context = contexts_.find(key_of(ending.first(length - 1)));
    if (context == contexts_.end()) break;
    // Ney's estimate, with one more of each so that it is always between 0 and 1.
    const double discount = (once_[length] + 1) / (once_[length] + 2 * twice_[length] + 3);
    const auto found = counts_.find(key_of(ending));
    const double own = found == counts_.end() ? 0 : static_cast<double>(found->second) - discount;
    const auto [total, distinct] = context->second;
    probability =
        (own + discount * static_cast<double>(distinct) * probability) / static_cast<double>(total);
  }
  return probability;
}

}  // namespace models
