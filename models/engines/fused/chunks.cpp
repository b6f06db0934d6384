#include "models/engines/fused/chunks.hpp"

#include <algorithm>
#include <cmath>

#include "models/engines/fused/kernel.hpp"

namespace models {

// A chunk is at most some milliseconds of work, and an epoch has a hundred rounds or more, so that
// the rate falls smoothly and workers never stray far from each other.
Chunks::Chunks(const Task& task, Range training)
    : config_(&task.config.training), training_(training) {
  const Index workers = config_->workers.value_or(1);
  const Index samples = 1 + task.config.model.negatives.value_or(5);
  WindowOptions shape = task.config;
  shape.subsample = 0;  // Its table would take longer than a short text does.
  const WindowGenerator generator(task.corpus, shape);
  const Index work = generator.radius() * samples * padded(*task.config.model.dimensions);
  Index longest = config_->workers ? 120'000 / std::max<Index>(workers, 8) : 10'000;
  // A long line is spread over the epoch, or the model would fit each line in turn and forget the
  // last.
  if (generator.samples_lines()) longest = 2048 / generator.radius();
  length_ = std::max<Index>(
      std::min({training.size() / (100 * workers), longest, 500'000'000 / work, 200'000 / samples}),
      workers > 8 ? 64 : 8);
  count_ = std::max<Index>(nn::divide_up(training.size(), length_), 1);
}

std::vector<Range> Chunks::of_epoch(Index epoch) const {
  std::vector<Range> chunks(count_);
  const auto order = nn::Random(config_->seed)
                         .fork(nn::checksum("chunks"))
                         .fork(config_->earlier_epochs + epoch)
                         .permutation(count_);
  for (Index i = 0; i < count_; ++i)
    chunks[i] = training_.piece(config_->shuffle ? order[i] : i, length_);
  return chunks;
}

float Chunks::rate(Index epoch, Index position) const {
  const double done = static_cast<double>(epoch * count_ + position) /
                      static_cast<double>(*config_->epochs * count_);
  return static_cast<float>(
      std::lerp(*config_->learning_rate, *config_->final_learning_rate, done));
}

}  // namespace models
