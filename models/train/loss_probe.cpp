#include "models/train/loss_probe.hpp"

#include <algorithm>

namespace models {

LossProbe::LossProbe(const nn::Model& untrained, const nn::Dataset& examples) {
  constexpr Index sample_size = 512;
  for (Index part = 0; part < examples.parts && sample_.size() == 0; ++part) {
    const nn::Batch batch = examples.load(part, 0);
    std::vector<Index> positions(std::min(batch.size(), sample_size));
    for (Index i = 0; i < std::ssize(positions); ++i)
      positions[i] = i * batch.size() / std::ssize(positions);
    sample_ = batch.take(positions);
  }
  start_ = loss(untrained);
}

double LossProbe::loss(const nn::Model& model) const {
  return sample_.size() == 0 ? NAN : model.evaluate(sample_, 16).at("loss");
}

std::string LossProbe::verdict(const nn::Model& trained, const nn::History& history, double rate,
                               bool was_trained) const {
  const auto rose = [&](double from, double to) {
    return fmt::format(
        "the loss rose from {:.4f} to {:.4f}: lower training.learning_rate, which is {}", from, to,
        rate);
  };
  const double end = loss(trained);
  const double change = (end - start_) / std::abs(start_);
  const std::vector<double>& epochs = history["loss"];
  // A model that is extended starts out trained, and its sample may be among the few that get
  // worse.
  if (change > (was_trained ? 0.1 : 0.01)) return rose(start_, end);
  if (epochs.back() - epochs.front() > 0.2 * std::abs(epochs.front()))
    return rose(epochs.front(), epochs.back());
  if (std::abs(change) <= 0.01 && !was_trained) {
    return fmt::format(
        "the loss never left its start ({:.4f}, then {:.4f}): raise training.epochs, or "
        "training.learning_rate, which is {}",
        start_, end, rate);
  }
  return {};
}

}  // namespace models
