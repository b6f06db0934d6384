#include "models/types/perplexity.hpp"

#include "models/types/kneser_ney.hpp"

namespace models {
namespace {

using Ngram = std::span<const Id>;

// Visits the n-gram that ends in each word which the network is asked to predict.
void for_each_ngram(const Task& task, Range range, Index order,
                    const std::function<void(Ngram)>& visit) {
  constexpr Index piece = 1 << 16;
  const WindowGenerator generator(task.corpus, {.radius = order});
  std::vector<Id> ngram;
  for (Index part = 0; part < nn::divide_up(range.size(), piece); ++part) {
    const auto [tokens, windows] = generator.windows(range.piece(part, piece), 0);
    for (const auto [first, centre, last] : windows) {
      ngram.assign({-1});
      ngram.insert(ngram.end(), &tokens[first], &tokens[centre] + 1);
      visit(Ngram(ngram).last(std::min(order, std::ssize(ngram))));
    }
  }
}

double count_perplexity(const Task& task, Range held_out, Index order) {
  KneserNey model(task.words());
  for_each_ngram(task, {0, held_out.first}, order, [&](Ngram ngram) { model.add(ngram); });
  double loss = 0;
  double words = 0;
  for_each_ngram(task, held_out, order, [&](Ngram ngram) {
    loss -= std::log(model.probability(ngram));
    ++words;
  });
  return std::exp(loss / words);
}

Measure unknown_share(const Task& task, Range range) {
  const auto unknown = task.corpus.vocabulary().find(unknown_word);
  double unknowns = 0;
  double words = 0;
  for_each_ngram(task, range, 1, [&](Ngram word) {
    if (word[0] == unknown) ++unknowns;
    ++words;
  });
  const double share = unknowns / words;
  return {"unknown_share", share,
          fmt::format("with {:.1f}% of the words {}", 100 * share, unknown_word)};
}

}  // namespace

std::vector<Measure> perplexities(const Task& task, Index context, Range held_out,
                                  const nn::History& history) {
  if (held_out.size() == 0) return {unknown_share(task, {0, task.corpus.size()})};
  constexpr double bytes_per_ngram = 200;  // At most, with its context and the tables' slack.
  Index order = std::min(context + 1, KneserNey::highest_order);
  while (order > 2 &&
         bytes_per_ngram * static_cast<double>((order - 1) * held_out.first) > task.spare_memory)
    --order;
  const double network = std::exp(history["val_loss"].back());
  const double unigram = count_perplexity(task, held_out, 1);
  const double ngram = count_perplexity(task, held_out, order);
  return {{"perplexity", network,
           fmt::format("held-out perplexity {:.1f}{}", network,
                       network > unigram ? " (poor: it needs more text or fewer epochs)" : "")},
          {"unigram_perplexity", unigram, fmt::format("against {:.1f} for a unigram", unigram)},
          {"ngram_perplexity", ngram, fmt::format("and {:.1f} for Kneser-Ney counts", ngram)},
          {"ngram_order", static_cast<double>(order), fmt::format("of up to {} words", order)},
          unknown_share(task, held_out)};
}

}  // namespace models
