// Adding up the gradients of a variable that several ops used.
#include <algorithm>

#include "nn/core/tensor.hpp"
#include "nn/cpu/parallel.hpp"

namespace nn {
namespace {

// A table that is used twice keeps a sparse gradient.
Tensor add_sparse_rows(const Tensor& a, const Tensor& b) {
  SparseRows total;
  std::ranges::set_union(a.sparse_rows()->ids, b.sparse_rows()->ids, std::back_inserter(total.ids));
  total.values = Tensor::zeros({std::ssize(total.ids), a.columns()});
  const auto sums = total.values.edit();
  for (const SparseRows* part : {a.sparse_rows(), b.sparse_rows()}) {
    for (Index i = 0, slot = 0; i < std::ssize(part->ids); ++i) {
      while (total.ids[slot] != part->ids[i]) ++slot;
      float* to = sums.data() + slot * a.columns();
      for (const float value : part->values.row(i)) *to++ += value;
    }
  }
  return {a.shape(), std::move(total)};
}

// The rows of one side of each product, one after another.
Tensor stacked(const std::vector<Tensor>& products, Tensor Factors::* side) {
  Index rows = 0;
  for (const Tensor& product : products) rows += (product.factors()->*side).rows();
  Tensor all = Tensor::uninitialized({rows, (products[0].factors()->*side).columns()});
  float* to = all.edit().data();
  for (const Tensor& product : products)
    to = std::ranges::copy((product.factors()->*side).values(), to).out;
  return all;
}

}  // namespace

void Total::add(const Tensor& share) {
  const Factors* factors = share.factors();
  const bool is_own_shape =
      factors != nullptr && share.rank() == 2 && share.columns() == factors->right.columns();
  is_own_shape ? products_.push_back(share) : accumulate(sum_, share);
}

Tensor Total::value() && {
  std::erase_if(products_, [&](const Tensor& product) {
    if (product.factors() == nullptr) accumulate(sum_, product);  // Someone has read it since.
    return product.factors() == nullptr;
  });
  if (products_.empty()) return std::move(sum_);
  const Tensor all = products_.size() == 1 ? products_[0]
                                           : Tensor(products_[0].shape(),
                                                    Factors{stacked(products_, &Factors::left),
                                                            stacked(products_, &Factors::right)});
  all.values();  // Here, and not in whichever thread reads it first.
  accumulate(sum_, all);
  return std::move(sum_);
}

void Slab::add_to(const Shape& shape, float* total) const {
  Index inner = 1;
  for (std::size_t i = axis + 1; i < shape.size(); ++i) inner *= shape[i];
  const Index width = values.shape()[axis] * inner;
  const auto from = values.values();
  for (Index item = 0; item * width < std::ssize(from); ++item) {
    float* to = total + (item * shape[axis] + first) * inner;
    for (Index i = 0; i < width; ++i) to[i] += from[item * width + i];
  }
}

void accumulate(Tensor& total, const Tensor& share) {
  if (!total) {
    total = share;
  } else if (total.sparse_rows() && share.sparse_rows()) {
    total = add_sparse_rows(total, share);
  } else if (share.slab()) {
    share.slab()->add_to(total.shape(), total.edit().data());  // So that T slices cost T, not T².
  } else {
    const float* from = share.values().data();
    float* to = total.edit().data();
    parallel_ranges(total.size(), 1, [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) to[i] += from[i];
    });
  }
}

}  // namespace nn
