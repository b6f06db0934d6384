#include "models/engines/fused/lanes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstring>

#include "models/engines/fused/merge.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {
namespace {

using Rows = Lanes::Rows;

// Rows are merged, and owned by ranks, in stripes: frequent words are then spread over everyone.
constexpr Index stripe = 512;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Rows stripe_of(const Rows& rows, Index index, Index stride) {
  const auto first = std::ranges::lower_bound(rows.ids, index * stripe);
  const auto last = std::ranges::lower_bound(rows.ids, (index + 1) * stripe);
  return {{first, last}, rows.values + (first - rows.ids.begin()) * stride};
}

// Merges every lane's copies into the table, and returns the ids that changed in each stripe.
std::vector<std::vector<Id>> merge(float* table, Index words, Index stride,
                                   const std::vector<Rows>& lanes) {
  std::vector<std::vector<Id>> changed(nn::divide_up(words, stripe));
  nn::parallel_for(std::ssize(changed), [&](Index index) {
    std::vector<const float*> copies(stripe * lanes.size());
    std::array<std::size_t, stripe> counts{};
    for (const Rows& lane : lanes) {
      const auto [ids, values] = stripe_of(lane, index, stride);
      for (Index i = 0; i < std::ssize(ids); ++i)
        copies[ids[i] % stripe * lanes.size() + counts[ids[i] % stripe]++] = values + i * stride;
    }
    for (Index i = 0; i < stripe; ++i) {
      if (counts[i] == 0) continue;
      const Index id = index * stripe + i;
      merge_row(table + id * stride, {&copies[i * lanes.size()], counts[i]}, stride);
      changed[index].push_back(static_cast<Id>(id));
    }
  });
  return changed;
}

// On the wire, a list of rows is their count, their ids and their values.
void append(std::string& message, std::span<const Id> ids, Index stride, const auto& values_of) {
  const Id count = static_cast<Id>(ids.size());
  message.append(nn::bytes_of(std::span(&count, 1))).append(nn::bytes_of(ids));
  for (Index i = 0; i < count; ++i)
    message.append(nn::bytes_of(std::span<const float>(values_of(i), stride)));
}

std::vector<Rows> lists_in(const std::vector<std::string>& messages, Index stride) {
  std::vector<Rows> lists;
  for (const std::string& message : messages) {
    const auto* next = reinterpret_cast<const Id*>(message.data());
    for (const Id* end = next + message.size() / sizeof(Id); next < end;
         next += 1 + *next * (1 + stride)) {
      lists.push_back({{next + 1, static_cast<std::size_t>(*next)},
                       reinterpret_cast<const float*>(next + 1 + *next)});
    }
  }
  return lists;
}

}  // namespace

Lanes::Lanes(int count, Index words, Cluster cluster)
    : words_(words),
      cluster_(std::move(cluster)),
      first_lane_(count * cluster_.rank / cluster_.size),
      lanes_(count * (cluster_.rank + 1) / cluster_.size - first_lane_) {}

void Lanes::Copies::borrow(std::vector<Id>& uses, const float* table, Index words, Index stride) {
  // One bit for each word gives the ids in order, with no sorting.
  std::vector<std::uint64_t> used(nn::divide_up(words, 64));
  for (const Id id : uses) used[id / 64] |= std::uint64_t{1} << id % 64;
  thread_local std::vector<Id> places;
  places.resize(words);
  ids.clear();
  for (Index i = 0; i < std::ssize(used); ++i) {
    for (auto bits = used[i]; bits != 0; bits &= bits - 1) {
      const auto id = static_cast<Id>(i * 64 + std::countr_zero(bits));
      places[id] = static_cast<Id>(ids.size());
      ids.push_back(id);
    }
  }
  for (Id& id : uses) id = places[id];

  const Index count = std::ssize(ids);
  if (count > capacity) {
    capacity = count + count / 16;
    values = nn::allocate_floats(capacity * stride, false);
  }
  for (Index i = 0; i < count; ++i) {
    const float* soon = table + ids[std::min(i + 8, count - 1)] * stride;
    for (Index d = 0; d < stride; d += 16) __builtin_prefetch(soon + d);
    std::memcpy(&values[i * stride], table + ids[i] * stride, stride * sizeof(float));
  }
}

Losses Lanes::round(const Tables& tables, const MakePlan& make_plan, const RunPlan& run) {
  const double start = seconds_now();
  nn::parallel_for(std::ssize(lanes_), [&](Index i) {
    auto& [input, output, losses] = lanes_[i];
    const int lane = first_lane_ + static_cast<int>(i);
    Plan plan = make_plan(lane);
    input.borrow(plan.windows.tokens, tables.input, words_, tables.stride);
    output.borrow(plan.rows, tables.output, words_, tables.stride);
    const auto frozen =
        static_cast<Id>(std::ranges::lower_bound(input.ids, tables.frozen) - input.ids.begin());
    losses = run(lane, plan, {input.values.get(), output.values.get(), tables.stride, frozen});
  });
  const double trained = seconds_now();

  std::vector<Rows> inputs;
  std::vector<Rows> outputs;
  std::vector<Losses> parts;
  for (const auto& [input, output, losses] : lanes_) {
    const auto frozen = std::ranges::lower_bound(input.ids, tables.frozen) - input.ids.begin();
    inputs.push_back(
        {std::span(input.ids).subspan(frozen), input.values.get() + frozen * tables.stride});
    outputs.push_back({output.ids, output.values.get()});
    parts.push_back(losses);
  }
  for (const auto& [table, copies] :
       {std::pair(tables.input, &inputs), std::pair(tables.output, &outputs)}) {
    if (cluster_.size == 1) {
      merge(table, words_, tables.stride, *copies);
    } else {
      merge_across_ranks(table, tables.stride, *copies);
    }
  }
  Losses total;
  for (const std::string& message : cluster_.share(nn::bytes_of(std::span(parts)))) {
    parts.resize(message.size() / sizeof(Losses));
    std::memcpy(parts.data(), message.data(), message.size());
    for (const Losses& losses : parts) total += losses;
  }
  lane_seconds_ += trained - start;
  merge_seconds_ += seconds_now() - trained;
  return total;
}

// Each copy goes to the rank that owns its row, and the merged row from there to everyone.
void Lanes::merge_across_ranks(float* table, Index stride, const std::vector<Rows>& mine) {
  const auto send = [&](const std::vector<std::string_view>& messages) {
    for (int rank = 0; rank < cluster_.size; ++rank)
      bytes_sent_ += rank == cluster_.rank ? 0 : static_cast<double>(messages[rank].size());
    cluster_.exchange(messages, incoming_);
    return lists_in(incoming_, stride);
  };
  outgoing_.resize(cluster_.size);
  nn::parallel_for(cluster_.size, [&](Index owner) {
    outgoing_[owner].clear();
    for (const Rows& lane : mine) {
      std::vector<Id> ids;
      std::vector<Index> places;
      for (Index i = 0; i < std::ssize(lane.ids); ++i) {
        if (lane.ids[i] / stripe % cluster_.size != owner) continue;
        ids.push_back(lane.ids[i]);
        places.push_back(i);
      }
      append(outgoing_[owner], ids, stride,
             [&](Index i) { return lane.values + places[i] * stride; });
    }
  });
  const auto copies = send({outgoing_.begin(), outgoing_.end()});

  std::string& merged = outgoing_[0];
  merged.clear();
  for (const auto& ids : merge(table, words_, stride, copies)) {
    if (!ids.empty()) append(merged, ids, stride, [&](Index i) { return table + ids[i] * stride; });
  }
  std::vector<std::string_view> to_others(cluster_.size, merged);
  to_others[cluster_.rank] = {};

  for (const auto& [ids, values] : send(to_others)) {
    for (Index i = 0; i < std::ssize(ids); ++i)
      std::copy_n(values + i * stride, stride, table + ids[i] * stride);
  }
}

std::map<std::string, double> Lanes::statistics() const {
  return {{"lane_seconds", lane_seconds_},
          {"merge_seconds", merge_seconds_},
          {"bytes_sent", bytes_sent_}};
}

}  // namespace models
