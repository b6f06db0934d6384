#include "models/engines/fused/rounds.hpp"

#include <algorithm>
#include <cstring>

#include "nn/base/stopwatch.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/graph/graph.hpp"

namespace models {
namespace {

constexpr const char* momentum_names[] = {"held/input", "held/output"};

Momenta zero_momenta(Index inputs, Index outputs, Index stride) {
  return {nn::Tensor::zeros({inputs, stride}), nn::Tensor::zeros({outputs, stride})};
}

}  // namespace

int fewest_threads(const Cluster& cluster) {
  int fewest = most_threads;
  for (const std::string& threads : cluster.share(std::to_string(nn::threads())))
    fewest = std::min(fewest, std::stoi(threads));
  return fewest;
}

Rounds::Rounds(const Task& task, const Planner& planner, const Chunks& chunks, Cluster cluster)
    : planner_(planner),
      chunks_(chunks),
      cluster_(std::move(cluster)),
      is_deterministic_(task.config.training.workers.has_value()),
      schedule_(task, chunks, cluster_.size,
                is_deterministic_ ? *task.config.training.workers : fewest_threads(cluster_)),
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
  if (cluster_.size > 1 && is_deterministic_ && schedule_.workers > 1)
    workers_momenta_ = zero_momenta(momenta_[0].rows(), momenta_[1].rows(), momenta_[0].columns());
  const double trained_before = round_seconds_;
  const double merged_before = exchange_seconds_;
  Losses losses;
  Index next = first;
  for (Index round = 1;; ++round) {
    const float rate = chunks_.rate(epoch, next);
    losses += train_round(tables, order, epoch, next, (round - 1) % schedule_.rounds);
    if (round % schedule_.rounds == 0)
      next = std::min(next + Index{schedule_.workers} * cluster_.size, chunks_.count());
    const bool is_last = next == chunks_.count() || round == schedule_.longest_period * stretch_;
    if (cluster_.size > 1 && (is_last || round % (schedule_.shortest_period * stretch_) == 0)) {
      const nn::Stopwatch exchanging;
      replicas_[0].merge(tables.input, is_last ? 0 : round / stretch_, rate);
      replicas_[1].merge(tables.output, is_last ? 0 : round / stretch_, rate);
      exchange_seconds_ += exchanging.seconds();
      if (!is_last && !keep_going()) return std::nullopt;
    }
    if (is_last)
      return Advance{next - first, compare_notes(losses, round_seconds_ - trained_before,
                                                 exchange_seconds_ - merged_before)};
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
  const float rate = chunks_.rate(epoch, first);
  const Losses losses =
      is_deterministic_
          ? workers_.round(tables, cluster_.size > 1 ? workers_momenta_ : momenta_, make_plan, rate)
          : side_by_side(schedule_.workers,
                         [&](Index i) { return run_plan(make_plan(i), tables, rate); });
  round_seconds_ += training.seconds();
  return losses;
}

// Adds up all processes' losses. They all see the same times too, and so agree on the stretch.
Losses Rounds::compare_notes(Losses losses, double training_seconds, double merging_seconds) {
  struct Note {
    Losses losses;
    double training;
    double merging;
  };
  Note note{losses, training_seconds, merging_seconds};
  // The slowest process never waits, so its time is what a merge itself costs.
  Note all{{}, 0, merging_seconds};
  for (const std::string& message : cluster_.share(nn::bytes_of(std::span(&note, 1)))) {
    std::memcpy(static_cast<void*>(&note), message.data(), sizeof(Note));
    all.losses += note.losses;
    all.training = std::max(all.training, note.training);
    all.merging = std::min(all.merging, note.merging);
    seconds_of_all_ += note.training;
  }
  seconds_together_ += all.training + all.merging;
  seconds_merging_ += all.merging;
  ++full_merges_;

  // Rarer merges make slightly worse vectors, so they must save much. One time may be a hiccup.
  const bool is_costly = full_merges_ > 1 && seconds_merging_ > seconds_together_ / 5;
  if (is_costly && !is_deterministic_ && stretch_ < schedule_.most_stretch) {
    stretch_ *= 2;
    seconds_of_all_ = seconds_together_ = seconds_merging_ = 0;
    full_merges_ = 0;
  }
  return all.losses;
}

std::string Rounds::advice() const {
  if (cluster_.size == 1 || full_merges_ < 3 || speedup() > 1.2) return {};
  return fmt::format(
      "this cluster does not pay, since {} processes train {:.2f} times as fast as one would, and "
      "merge for the rest of the time, so use one machine or a faster network",
      cluster_.size, speedup());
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
  std::map<std::string, double> all{{"lane_seconds", round_seconds_ - workers_.merge_seconds()},
                                    {"merge_seconds", workers_.merge_seconds() + exchange_seconds_},
                                    {"bytes_sent", bytes}};
  if (cluster_.size > 1) all["merge_stretch"] = static_cast<double>(stretch_);
  return all;
}

}  // namespace models
