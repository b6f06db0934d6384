#include "models/corpus/windows.hpp"

#include <algorithm>
#include <cmath>

#include "nn/base/error.hpp"

namespace models {

WindowGenerator::WindowGenerator(const Corpus& corpus, const WindowOptions& options)
    : corpus_(&corpus),
      radius_(options.radius),
      shrinks_(options.shrinks),
      random_(nn::Random(options.seed).fork(nn::checksum("windows"))) {
  if (options.whole_line) {
    radius_ = std::max<Index>(corpus.longest_sentence() - 1, 1);
    if (radius_ > widest_window) {
      throw nn::Error(
          "model.whole_line takes lines of up to {} tokens, and one has {}: use model.window",
          nn::with_commas(widest_window + 1), nn::with_commas(radius_ + 1));
    }
  }
  const double threshold = options.subsample * static_cast<double>(corpus.tokens().kept);
  if (threshold == 0) return;
  for (const Index count : corpus.counts()) {
    const double ratio = threshold / static_cast<double>(std::max<Index>(count, 1));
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
  std::erase_if(list, [](const Window& window) { return window.last - window.first < 2; });
  return result;
}

}  // namespace models
