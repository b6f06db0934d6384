#include "models/engines/fused/replica.hpp"

#include <algorithm>
#include <cstring>

#include "models/engines/fused/merge.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {
namespace {

// A row in a message is this, and then a byte for each value of its change.
struct Header {
  float step;
  float share;  // To hold back.
};

void pack(const float* change, float share, Index width, char* cells) {
  const Header header{
      to_bytes(change, reinterpret_cast<std::int8_t*>(cells + sizeof(Header)), width), share};
  std::memcpy(cells, &header, sizeof(Header));
}

// Returns the share.
float unpack(const char* cells, Index width, float* change) {
  Header header{};
  std::memcpy(&header, cells, sizeof(Header));
  from_bytes(reinterpret_cast<const std::int8_t*>(cells + sizeof(Header)), header.step, change,
             width);
  return header.share;
}

}  // namespace

Replica::Replica(nn::Variable weight, nn::Tensor& momentum, const std::vector<Index>& periods,
                 Cluster cluster)
    : weight_(std::move(weight)),
      momentum_(momentum),
      cluster_(std::move(cluster)),
      width_(weight_.value().columns()),
      stride_(padded(width_)),
      cells_(width_ + static_cast<Index>(sizeof(Header))) {
  for (Id row = 0; row < std::ssize(periods); ++row) {
    if (periods[row] > 0) rows_.push_back(row);
  }
  std::ranges::sort(rows_, {}, [&](Id row) { return std::pair(periods[row], row); });
  for (const Id row : rows_) {
    periods_.push_back(periods[row]);
    if (periods[row] == periods[rows_.back()]) continue;
    ++frequent_rows_;
    std::ranges::copy(weight_.value().row(row), std::back_inserter(frequent_values_));
    std::ranges::copy(momentum_.row(row), std::back_inserter(frequent_momentum_));
  }
}

// Each process owns a share of the due rows. Changes go to the owners, and their sums from there to
// everyone, so a process sends at most twice the due rows, however many processes there are.
void Replica::merge(ScaledTable table, Index round, float rate) {
  const auto is_due = [&](Index period) { return round % period == 0; };
  const Index due =
      round == 0 ? std::ssize(rows_)
                 : std::min(std::ranges::partition_point(periods_, is_due) - periods_.begin(),
                            frequent_rows_);
  if (due == 0) return;
  const Index each = nn::divide_up(due, cluster_.size);
  const Index width = width_;
  float* const values = weight_.edit().data();
  float* const momentum = momentum_.edit().data();
  const auto values_of = [&](Index i) {
    return i < frequent_rows_ ? &frequent_values_[i * width] : values + rows_[i] * width;
  };

  outgoing_.resize(due * cells_);
  nn::parallel_ranges(due, width, [&](Index first, Index last) {
    std::vector<float> change(stride_);
    for (Index i = first; i < last; ++i) {
      nn::kernels::prefetch(table.values + rows_[std::min(i + 8, due - 1)] * stride_, stride_);
      const float* const now = table.values + rows_[i] * stride_;
      const float* const before = values_of(i);
      for (Index d = 0; d < width; ++d) change[d] = now[d] - before[d];
      pack(change.data(), 0, width, &outgoing_[i * cells_]);
    }
  });
  std::vector<std::string_view> messages(cluster_.size);
  for (int rank = 0; rank < cluster_.size; ++rank)
    messages[rank] = message(Range{0, due}.piece(rank, each));
  send(messages);

  const Range mine = Range{0, due}.piece(cluster_.rank, each);
  sum_incoming(table, mine, rate);
  std::ranges::fill(messages, message(mine));
  send(messages);

  nn::parallel_ranges(due, width, [&](Index first, Index last) {
    std::vector<float> sum(stride_);
    for (Index i = first; i < last; ++i) {
      float* const row = table.values + rows_[i] * stride_;
      float* const settled_momentum = momentum + rows_[i] * stride_;
      float* const row_momentum =
          i < frequent_rows_ ? &frequent_momentum_[i * stride_] : settled_momentum;
      const float share = unpack(&incoming_[i / each][i % each * cells_], width, sum.data());
      std::copy_n(values_of(i), width, row);
      apply_change(row, row_momentum, sum.data(), share, stride_);
      std::copy_n(row, width, values_of(i));
      if (round != 0 || i >= frequent_rows_) continue;
      std::copy_n(row, width, values + rows_[i] * width);
      std::copy_n(row_momentum, stride_, settled_momentum);
    }
  });
}

// From every process's changes of these rows to their sums, in `outgoing_`.
void Replica::sum_incoming(ScaledTable table, Range rows, float rate) {
  const Index width = width_;
  nn::parallel_ranges(rows.size(), width * cluster_.size, [&](Index first, Index last) {
    const std::vector<float> no_change(stride_);
    std::vector<float> sum(stride_);
    std::vector<float> changes(cluster_.size * stride_);
    std::vector<const float*> copies(cluster_.size);
    for (Index i = first; i < last; ++i) {
      for (int rank = 0; rank < cluster_.size; ++rank) {
        copies[rank] = &changes[rank * stride_];
        unpack(&incoming_[rank][i * cells_], width, &changes[rank * stride_]);
      }
      const float share =
          sum_changes(no_change.data(), copies, rate * table.rate_scale(rows_[rows.first + i]),
                      sum.data(), stride_);
      pack(sum.data(), share, width, &outgoing_[(rows.first + i) * cells_]);
    }
  });
}

std::string_view Replica::message(Range rows) const {
  return std::string_view(outgoing_).substr(rows.first * cells_, rows.size() * cells_);
}

void Replica::send(const std::vector<std::string_view>& messages) {
  for (int rank = 0; rank < cluster_.size; ++rank)
    bytes_sent_ += rank == cluster_.rank ? 0 : static_cast<double>(messages[rank].size());
  cluster_.exchange(messages, incoming_);
}

}  // namespace models
