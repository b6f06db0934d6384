// CBOW's contexts by running sums, so that a window costs the same at any width. Like
// row_products.hpp, it is compiled once for each instruction set.
//
// With P[i] the sum of the input rows before position i, a window's rows add up to
// P[last] - P[first]. Going back is the same in reverse: a window's change is noted where the
// window starts and taken back where it ends, and the running sum of those notes is each row's own.
#if defined(MODELS_CONTEXT_SUMS) == defined(HWY_TARGET_TOGGLE)
#ifdef MODELS_CONTEXT_SUMS
#undef MODELS_CONTEXT_SUMS
#else
#define MODELS_CONTEXT_SUMS
#endif

#include <bit>

#include "models/engines/fused/crowding.hpp"
#include "models/engines/fused/kernel.hpp"
#include "models/engines/fused/row_products.hpp"

HWY_BEFORE_NAMESPACE();
namespace models::HWY_NAMESPACE {

class ContextSums {
 public:
  ContextSums(const Windows& windows, Index width)
      : tokens_(windows.tokens),
        stride_(padded(width)),
        width_(in_whole_vectors(width)),
        radius_(widest_radius(windows.list)),
        ring_mask_(std::bit_ceil(2U * radius_ + 2) - 1),
        ring_(ring_mask_ + 3, stride_),
        covers_(tokens_.size() + 1),
        own_changes_(tokens_.size()),
        crowding_(most_contexts_per_row) {}

  /// Sets `means[w]` to the mean of window w's rows, without its centre.
  void average(std::span<const Window> block, const float* table, float* const* means) {
    const Range span = span_of(block);
    Index summed = span.first;
    std::fill_n(ring(summed), width_, 0.0F);  // Sums lose digits as they grow, so each starts anew.
    for (const auto [first, centre, last] : block) {
      for (; summed < std::min<Index>(centre + radius_ + 1, span.last); ++summed) {
        prefetch(table, summed);
        const float* const row = table + tokens_[summed] * stride_;
        const float* const before = ring(summed);
        float* const after = ring(summed + 1);
        for (Index d = 0, width = width_; d < width; d += lanes)
          store(hn::Add(load(before + d), load(row + d)), after + d);
      }
      const Vector share = splat(1.0F / static_cast<float>(last - first - 1));
      const float* const ends[] = {ring(first), ring(centre), ring(centre + 1), ring(last)};
      float* const mean = *means++;
      for (Index d = 0, width = width_; d < width; d += lanes) {
        const Vector left = hn::Sub(load(ends[1] + d), load(ends[0] + d));
        const Vector right = hn::Sub(load(ends[3] + d), load(ends[2] + d));
        store(hn::Mul(share, hn::Add(left, right)), mean + d);
      }
    }
  }

  /// Adds `changes[w]`, whole, to each row of window w but its centre.
  void spread(std::span<const Window> block, float* const* changes, ScaledTable table) {
    const Range span = span_of(block);
    count_uses(block, changes, span);
    for (Index i = 0; i <= std::min(span.size(), ring_mask_); ++i)
      std::fill_n(ring(span.first + i), width_, 0.0F);
    std::fill_n(running_change(), width_, 0.0F);
    Index done = span.first;
    for (const auto [first, centre, last] : block) {
      for (; done < centre - radius_; ++done) change_row(done, table);
      const float* const change = *changes++;
      float* const start = ring(first);
      float* const end = ring(last);
      for (Index d = 0, width = width_; d < width; d += lanes) {
        const Vector values = load(change + d);
        store(hn::Add(load(start + d), values), start + d);
        store(hn::Sub(load(end + d), values), end + d);
      }
    }
    for (; done < span.last; ++done) change_row(done, table);
  }

 private:
  static int widest_radius(std::span<const Window> windows) {
    int radius = 0;
    for (const auto [first, centre, last] : windows)
      radius = std::max({radius, centre - first, last - 1 - centre});
    return radius;
  }

  static Range span_of(std::span<const Window> block) {
    Window all = block[0];
    for (const Window& window : block) {
      all.first = std::min(all.first, window.first);
      all.last = std::max(all.last, window.last);
    }
    return {all.first, all.last};
  }

  // Also before a change: by then another core may have taken the row.
  HWY_INLINE void prefetch(const float* table, Index position) const {
    constexpr Index ahead = 12;
    prefetch_row(table + tokens_[std::min(position + ahead, std::ssize(tokens_) - 1)] * stride_,
                 width_);
  }

  // Only the positions within a radius of the present centre are needed, and so stay in the cache.
  float* ring(Index position) const { return ring_[position & ring_mask_]; }
  float* running_change() const { return ring_[ring_mask_ + 1]; }
  float* no_change() const { return ring_[ring_mask_ + 2]; }

  // Finds how many contexts each position is in, by a running sum too.
  void count_uses(std::span<const Window> block, float* const* changes, Range span) {
    std::fill(&covers_[span.first], &covers_[span.last] + 1, 0);
    std::fill_n(&own_changes_[span.first], span.size(), no_change());
    for (const auto [first, centre, last] : block) {
      ++covers_[first];
      --covers_[centre];
      ++covers_[centre + 1];
      --covers_[last];
      own_changes_[centre] = *changes++;
    }
    crowding_.clear();
    int contexts = 0;
    for (Index i = span.first; i < span.last; ++i) {
      covers_[i] = contexts += covers_[i];
      crowding_.add(tokens_[i], contexts);
    }
  }

  HWY_INLINE void change_row(Index position, ScaledTable table) {
    prefetch(table.values, position);
    const Id token = tokens_[position];
    const float scale = table.rate_scale(token) * crowding_.share(token);
    // A row that is frozen, or in no context, keeps its bytes.
    const bool learns = scale > 0 && covers_[position] > 0;
    const float* const own = own_changes_[position];
    float* const row = table.values + token * stride_;
    float* const note = ring(position);
    float* const running = running_change();
    for (Index d = 0, width = width_; d < width; d += lanes) {
      const Vector sum = hn::Add(load(running + d), load(note + d));
      store(sum, running + d);
      store(splat(0), note + d);
      if (learns)
        store(hn::MulAdd(splat(scale), hn::Sub(sum, load(own + d)), load(row + d)), row + d);
    }
  }

  const std::vector<Id>& tokens_;
  Index stride_;
  Index width_;
  int radius_;
  Index ring_mask_;
  ScratchRows ring_;
  std::vector<int> covers_;                // For each position, the number of its contexts.
  std::vector<const float*> own_changes_;  // For each position, that of the window around it.
  Crowding crowding_;
};

}  // namespace models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
