#include "nn/train/dataset.hpp"

#include "nn/base/error.hpp"

namespace nn {
namespace {

template <class AnyBatch>
auto tensors_of(AnyBatch& batch) {
  std::vector<decltype(&batch.weights)> all;
  all.reserve(batch.inputs.size() + batch.targets.size() + 1);
  for (auto& input : batch.inputs) all.push_back(&input);
  for (auto& target : batch.targets) all.push_back(&target);
  if (batch.weights) all.push_back(&batch.weights);
  return all;
}

Batch joined(const Batch& front, Batch back) {
  const auto fronts = tensors_of(front);
  const auto backs = tensors_of(back);
  if (fronts.size() != backs.size()) throw Error("the parts of a dataset hold different tensors");
  for (std::size_t i = 0; i < backs.size(); ++i)
    *backs[i] = concatenate({*fronts[i], *backs[i]}, 0).value();
  return back;
}

bool have_same_steps(const Batch& a, const Batch& b) {
  return std::ranges::equal(tensors_of(a), tensors_of(b), [](const Tensor* x, const Tensor* y) {
    return std::equal(x->shape().begin() + 1, x->shape().end(), y->shape().begin() + 1,
                      y->shape().end());
  });
}

}  // namespace

Index Batch::size() const {
  const auto all = tensors_of(*this);
  for (const Tensor* tensor : all) {
    if (tensor->rank() == 0 || tensor->shape()[0] != all[0]->shape()[0]) {
      throw Error(
          "inputs, targets and weights need the same number of examples, but have the shapes {} "
          "and {}",
          to_string(all[0]->shape()), to_string(tensor->shape()));
    }
  }
  return all.empty() ? 0 : all[0]->shape()[0];
}

Batch Batch::take(std::span<const Index> positions) const {
  Batch taken = *this;
  for (Tensor* tensor : tensors_of(taken)) *tensor = nn::take(*tensor, positions);
  return taken;
}

Batch Batch::slice(Index first, Index count) const { return take(in_order(count, first)); }

Dataset::Dataset(Batch all)
    : parts(1), load([all = std::move(all)](Index, Index) { return all; }) {}

void Dataset::for_each_batch(Index batch_size, Index epoch, std::optional<Random> shuffle,
                             const std::function<bool(const Batch&)>& visit) const {
  if (batch_size < 1) throw Error("batch_size must be at least 1, not {}", batch_size);
  Batch batch;
  for (const Index index : shuffle ? shuffle->permutation(parts) : in_order(parts)) {
    const Batch part = load(index, epoch);
    const Index size = part.size();
    if (parts == 1 && size > 0 && size <= batch_size) {
      visit(part);  // The order inside a batch changes nothing.
      return;
    }
    if (batch.size() > 0 && size > 0 && !have_same_steps(batch, part) &&
        !visit(std::exchange(batch, {})))
      return;
    const auto order = shuffle ? shuffle->fork(index).permutation(size) : in_order(size);
    for (Index first = 0; first < size;) {
      const Index count = std::min(batch_size - batch.size(), size - first);
      Batch next = part.take(std::span(order).subspan(first, count));
      batch = batch.size() == 0 ? std::move(next) : joined(batch, std::move(next));
      first += count;
      if (batch.size() == batch_size && !visit(std::exchange(batch, {}))) return;
    }
  }
  if (batch.size() > 0) visit(batch);
}

}  // namespace nn
