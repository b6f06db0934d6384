#include "models/engines/fused/rounds.hpp"

#include <algorithm>
#include <cstring>

#include "nn/base/stopwatch.hpp"
#include "nn/graph/graph.hpp"

namespace models {
namespace {

constexpr const char* momentum_names[] = {"held/input", "held/output"};

Momenta zero_momenta(Index inputs, Index outputs, Index stride) {
  return {nn::Tensor::zeros({inputs, stride}), nn::Tensor::zeros({outputs, stride})};
}

}  // namespace

Rounds::Rounds(const Task& task, const Planner& planner, const Chunks& chunks, Cluster cluster)
    : planner_(planner),
      chunks_(chunks),
      cluster_(std::move(cluster)),
      schedule_(task, chunks, cluster_.size),
      workers_(schedule_.workers),
      momenta_(zero_momenta(task.corpus.bags().rows(), task.words(),
                            padded(*task.config.model.dimensions))) {}

void Rounds::share(const Network& network, const RateScales& rate_scales) {
  const auto periods = [&](const std::vector<double>& uses, const std::vector<float>& own_scales) {
    std::vector<Index> result;
    result.reserve(uses.size());
    for (std::size_t row = 0; row < uses.size(); ++row)
      result.push_back(own_scales.empty() || own_scales[row] > 0 ? schedule_.period(uses[row]) : 0);
    return result;
  };
  const Planner::Uses uses = planner_.uses();
  replicas_.clear();
  replicas_.emplace_back(network.input_table.weight, momenta_[0],
                         periods(uses.input, rate_scales.input), cluster_);
  replicas_.emplace_back(network.output_table.weight, momenta_[1],
                         periods(uses.output, rate_scales.output), cluster_);
}

std::optional<Advance> Rounds::train(const Tables& tables, const std::vector<Range>& order,
                                     Index epoch, Index first,
                                     const std::function<bool()>& keep_going) {
  // What one process's workers hold back is dropped, since it cannot be in everyone's checkpoint.
  if (cluster_.size > 1 && schedule_.workers > 1)
    workers_momenta_ = zero_momenta(momenta_[0].rows(), momenta_[1].rows(), momenta_[0].columns());
  Losses losses;
  Index next = first;
  for (Index round = 1;; ++round) {
    const float rate = chunks_.rate(epoch, next);
    losses += train_round(tables, order, epoch, next, (round - 1) % schedule_.rounds);
    if (round % schedule_.rounds == 0)
      next = std::min(next + Index{schedule_.workers} * cluster_.size, chunks_.count());
    const bool is_last = next == chunks_.count() || round == schedule_.longest_period;
    if (cluster_.size > 1 && (is_last || round % schedule_.shortest_period == 0)) {
      const nn::Stopwatch exchanging;
      replicas_[0].merge(tables.input, is_last ? 0 : round, rate);
      replicas_[1].merge(tables.output, is_last ? 0 : round, rate);
      exchange_seconds_ += exchanging.seconds();
      if (!is_last && !keep_going()) return std::nullopt;
    }
    if (is_last) return Advance{next - first, of_all_processes(losses)};
  }
}

// Each worker trains one piece of its chunk. The step's chunks start at `first`.
Losses Rounds::train_round(const Tables& tables, const std::vector<Range>& order, Index epoch,
                           Index first, Index piece) {
  const nn::Stopwatch training;
  const Index length = nn::divide_up(chunks_.length(), schedule_.rounds);
  const auto make_plan = [&](Index worker) {
    const Index chunk = first + worker * cluster_.size + cluster_.rank;
    return chunk < chunks_.count() ? planner_.plan(order[chunk].piece(piece, length), epoch)
                                   : Plan{};
  };
  const Losses losses = workers_.round(tables, cluster_.size > 1 ? workers_momenta_ : momenta_,
                                       make_plan, chunks_.rate(epoch, first));
  round_seconds_ += training.seconds();
  return losses;
}

Losses Rounds::of_all_processes(Losses losses) const {
  Losses total;
  for (const std::string& message : cluster_.share(nn::bytes_of(std::span(&losses, 1)))) {
    std::memcpy(static_cast<void*>(&losses), message.data(), sizeof(Losses));
    total += losses;
  }
  return total;
}

void Rounds::save(nn::Safetensors& checkpoint) const {
  for (int i = 0; i < 2; ++i) nn::store_tensor(checkpoint, momentum_names[i], momenta_[i]);
}

void Rounds::load(const nn::Safetensors& checkpoint) {
  // Format 1 held nothing back.
  for (int i = 0; i < 2 && checkpoint.arrays.contains(momentum_names[i]); ++i)
    momenta_[i] = nn::stored_tensor(checkpoint, momentum_names[i]).reshaped(momenta_[i].shape());
}

std::map<std::string, double> Rounds::statistics() const {
  double bytes = 0;
  for (const Replica& replica : replicas_) bytes += replica.bytes_sent();
  return {{"lane_seconds", round_seconds_ - workers_.merge_seconds()},
          {"merge_seconds", workers_.merge_seconds() + exchange_seconds_},
          {"bytes_sent", bytes}};
}

}  // namespace models
