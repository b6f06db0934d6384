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
  keep_below_.clear();
  const std::span<const Index> counts = corpus.frequencies();
  const double threshold =
      options.subsample * static_cast<double>(std::reduce(counts.begin(), counts.end()));
  for (const Index count : counts) {
    const double ratio = count == 0 ? 1 : threshold / static_cast<double>(count);
    keep_below_.push_back(
        static_cast<std::uint32_t>(std::min(std::sqrt(ratio) + ratio, 1.0) * UINT32_MAX));
  }
  // Most words are always kept. Without them, the table stays in the cache.
  while (!keep_below_.empty() && keep_below_.back() == UINT32_MAX) keep_below_.pop_back();
  keep_below_.push_back(UINT32_MAX);
}

bool WindowGenerator::keeps(Id id, std::uint64_t bits) const {
  return static_cast<std::uint32_t>(bits) <= keep_below(id);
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

  Windows result{beyond(range.first - 1, -1, random), {}};
  auto& [tokens, list] = result;
  std::ranges::reverse(tokens);
  const int before = static_cast<int>(tokens.size());

  // The low half of a position's bits decides on keeping and the high half on the radius. Every
  // token is written, and only a kept one moves the end on, because a branch would be mispredicted.
  std::vector<std::uint64_t> bits(entries.size());
  std::vector<int> sentence_ends;
  tokens.resize(before + entries.size());
  int kept = 0;
  for (Index i = 0; i < range.size(); ++i) {
    const Id id = entries[i];
    if (id == Corpus::sentence_end) {
      sentence_ends.push_back(before + kept);
      continue;
    }
    const std::uint64_t own = random.at(range.first + i);
    tokens[before + kept] = id;
    bits[kept] = own;
    kept += keeps(id, own) ? 1 : 0;
  }
  tokens.resize(before + kept);
  std::ranges::copy(beyond(range.last, 1, random), std::back_inserter(tokens));
  sentence_ends.push_back(static_cast<int>(tokens.size()));

  list.resize(kept);
  int start = 0;
  for (const int end : sentence_ends) {
    const int last_centre = std::min(end, before + kept);
    for (int centre = std::max(start, before); centre < last_centre; ++centre) {
      const std::uint64_t high = bits[centre - before] >> 32;
      const int radius = static_cast<int>(shrinks_ ? 1 + (high * radius_ >> 32) : radius_);
      list[centre - before] = {std::max(centre - radius, start), centre,
                               std::min(centre + radius + 1, end)};
    }
    start = end;
  }
  if (samples_lines()) result = sample_contexts(result, bits, sampled_context_);
  std::erase_if(list, [](const Window& window) { return window.last - window.first < 2; });
  return result;
}

}  // namespace models
