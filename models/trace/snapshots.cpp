#include "models/trace/snapshots.hpp"

#include "nn/graph/graph.hpp"

namespace models {
namespace {

constexpr std::string_view prefix = "snapshots/";

std::string array_name(Index epoch) { return fmt::format("{}{}", prefix, epoch); }

}  // namespace

Snapshots::Snapshots(const Task& task)
    : words(frequent_words(task.corpus.vocabulary(), 2000)),
      last_epoch_(*task.config.training.epochs) {}

bool Snapshots::is_due(Index epoch) const {
  if (epochs.empty()) return true;
  constexpr Index most_values = 2'500'000;
  const Index steps =
      std::clamp<Index>(most_values / vectors[0].size() - 1, 1, std::min<Index>(last_epoch_, 60));
  for (Index step = 0; step <= steps && epoch > epochs.back(); ++step) {
    if (epoch == step + (last_epoch_ - steps) * step * step / (steps * steps)) return true;
  }
  return false;
}

void Snapshots::add(Index epoch, const nn::Tensor& rows) {
  epochs.push_back(epoch);
  vectors.push_back(rows);
}

void Snapshots::save(nn::Safetensors& checkpoint) const {
  for (std::size_t i = 0; i < epochs.size(); ++i)
    nn::store_tensor(checkpoint, array_name(epochs[i]), vectors[i]);
}

void Snapshots::load(const nn::Safetensors& checkpoint) {
  epochs.clear();
  vectors.clear();
  for (const auto& [name, array] : checkpoint.arrays) {
    if (name.starts_with(prefix)) epochs.push_back(std::atoll(name.c_str() + prefix.size()));
  }
  std::ranges::sort(epochs);
  for (const Index epoch : epochs) {
    vectors.push_back(nn::stored_tensor(checkpoint, array_name(epoch)));
    if (vectors.back().shape() != nn::Shape{std::ssize(words), vectors[0].columns()})
      throw nn::Error("{} has the wrong shape for {}", checkpoint.source, array_name(epoch));
  }
}

}  // namespace models
