#include "models/corpus/windows.hpp"

namespace models {

namespace {

// `seeds` has the random bits of each window's centre.
Windows sample_contexts(const Windows& whole, std::span<const std::uint64_t> seeds, int context) {
  Windows result;
  auto& [tokens, list] = result;
  int copied = -1;  // The start of the short line that `tokens` ends with.
  for (std::size_t i = 0; i < whole.list.size(); ++i) {
    const auto [first, centre, last] = whole.list[i];
    const int size = std::min(last - first, context + 1);
    if (size == last - first) {
      if (std::exchange(copied, first) != first)
        tokens.insert(tokens.end(), whole.tokens.begin() + first, whole.tokens.begin() + last);
    } else {
      nn::Random random(seeds[i]);
      // The tokens take turns in a scattered order, so that an item's repeats are not trained in a
      // row.
      constexpr Index prime = 1'000'003;
      const Index turn = last - first <= widest_window ? (centre - first) * prime % (last - first)
                                                       : random.below(last - first);
      tokens.push_back(whole.tokens[first + turn]);
      for (int drawn = 0; drawn < context; ++drawn) {
        const Index other = random.below(last - first - 1);
        tokens.push_back(whole.tokens[first + (other < turn ? other : other + 1)]);
      }
    }
    const int start = static_cast<int>(tokens.size()) - size;
    list.push_back({start, start + (size == last - first ? centre - first : 0), start + size});
  }
  return result;
}

}  // namespace

WindowGenerator::WindowGenerator(const Corpus& corpus, const WindowOptions& options)
    : corpus_(&corpus),
      radius_(options.radius),
      shrinks_(options.shrinks),
      random_(nn::Random(options.seed).fork(nn::checksum("windows"))) {
  if (options.whole_line) {
    radius_ = std::clamp<Index>(corpus.longest_sentence() - 1, 1, widest_window);
    const int most =
        corpus.pipeline().tokenizer.has_items() ? largest_basket_context : largest_line_context;
    if (radius_ > most) sampled_context_ = most;
  }
  if (options.subsample == 0) return;
  const std::span<const Index> counts = corpus.frequencies();
  const double threshold =
      options.subsample * static_cast<double>(std::reduce(counts.begin(), counts.end()));
  for (const Index count : counts) {
    const double ratio = count == 0 ? 1 : threshold / static_cast<double>(count);
    keep_below_.push_back(
        static_cast<std::uint32_t>(std::min(std::sqrt(ratio) + ratio, 1.0) * UINT32_MAX));
  }
}

bool WindowGenerator::keeps(Id id, std::uint64_t bits) const {
  return keep_below_.empty() || static_cast<std::uint32_t>(bits) <= keep_below_[id];
}

// The kept tokens met when walking from `position`, up to a radius of them or the sentence's end.
std::vector<Id> WindowGenerator::beyond(Index position, int direction,
                                        const nn::Random& random) const {
  std::vector<Id> found;
  std::vector<Id> block;
  while (position >= 0 && position < corpus_->size()) {
    block.resize(std::min<Index>(256, direction > 0 ? corpus_->size() - position : position + 1));
    corpus_->read(direction > 0 ? position : position + 1 - std::ssize(block), block);
    if (direction < 0) std::ranges::reverse(block);
    for (const Id id : block) {
      if (id == Corpus::sentence_end || std::ssize(found) == radius_) return found;
      if (keeps(id, random.at(position))) found.push_back(id);
      position += direction;
    }
  }
  return found;
}

Windows WindowGenerator::windows(Range range, Index epoch) const {
  const nn::Random random = random_.fork(epoch);
  std::vector<Id> entries(range.size());
  corpus_->read(range.first, entries);

  Windows result{beyond(range.first - 1, -1, random), std::vector<Window>(entries.size())};
  auto& [tokens, list] = result;
  std::ranges::reverse(tokens);
  int kept = static_cast<int>(tokens.size());
  tokens.resize(kept + entries.size());
  int sentence_start = 0;
  std::size_t made = 0;
  const auto end_sentence = [&] {
    for (std::size_t i = made; i > 0 && list[i - 1].centre >= sentence_start; --i) {
      list[i - 1].last = std::min(list[i - 1].last, kept);
    }
    sentence_start = kept;
  };
  for (Index i = 0; i < range.size(); ++i) {
    if (entries[i] == Corpus::sentence_end) {
      end_sentence();
      continue;
    }
    // The low half of the bits decides on keeping and the high half on the radius. Every token is
    // written, and only a kept one moves the ends on, because a branch would be mispredicted.
    const std::uint64_t bits = random.at(range.first + i);
    const int radius = static_cast<int>(shrinks_ ? 1 + ((bits >> 32) * radius_ >> 32) : radius_);
    tokens[kept] = entries[i];
    list[made] = {std::max(kept - radius, sentence_start), kept, kept + radius + 1};
    const int step = keeps(entries[i], bits) ? 1 : 0;
    kept += step;
    made += step;
  }
  tokens.resize(kept);
  std::ranges::copy(beyond(range.last, 1, random), std::back_inserter(tokens));
  kept = static_cast<int>(tokens.size());
  end_sentence();
  list.resize(made);
  if (samples_lines()) {
    std::vector<std::uint64_t> seeds;
    for (Index i = 0; i < range.size(); ++i) {
      const std::uint64_t bits = random.at(range.first + i);
      if (entries[i] != Corpus::sentence_end && keeps(entries[i], bits)) seeds.push_back(bits);
    }
    result = sample_contexts(result, seeds, sampled_context_);
  }
  std::erase_if(list, [](const Window& window) { return window.last - window.first < 2; });
  return result;
}

}  // namespace models
