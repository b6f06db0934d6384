#include <algorithm>
#include <cmath>

#include "nn/base/error.hpp"
#include "nn/ops.hpp"
#include "nn/ops/masks.hpp"

namespace nn {

TopK top_k(const Variable& x, Index k) {
  const Index width = x.value().columns();
  if (x.shape().empty() || k < 1 || k > width)
    throw Error("cannot take the top {} of the shape {}", k, to_string(x.shape()));
  std::vector<Id> columns;
  std::vector<Id> positions;
  for (Index r = 0; r < x.value().rows(); ++r) {
    const auto row = x.value().row(r);
    // NaN comes first, so that it shows.
    const auto score = [&](Id column) { return std::isnan(row[column]) ? INFINITY : row[column]; };
    for (const Id column : top_ids(in_order<Id>(width), k, score)) {
      columns.push_back(column);
      positions.push_back(static_cast<Id>(r * width + column));
    }
  }
  Shape shape = x.shape();
  shape.back() = k;
  const Variable picked =
      matmul(one_hot(positions, x.value().size()), reshape(x, {x.value().size(), 1}));
  return {keeping_axes(reshape(picked, shape), x, x.value().rank() - 1), ids(columns, shape)};
}

std::vector<Id> categorical(const Variable& logits, Random& random, float temperature) {
  if (!(temperature >= 0)) throw Error("a temperature cannot be {}", temperature);
  if (temperature == 0) return argmax(logits);
  const Tensor& scores = logits.value();
  const Tensor shares = softmax((scores - max(scores, -1, true)) / temperature).value();
  std::vector<Id> drawn;
  std::vector<double> running(shares.columns());
  for (Index r = 0; r < shares.rows(); ++r) {
    std::inclusive_scan(shares.row(r).begin(), shares.row(r).end(), running.begin(), std::plus<>(),
                        0.0);
    if (!(running.back() > 0))
      throw Error("cannot draw from row {} of the logits, which is no distribution", r);
    drawn.push_back(static_cast<Id>(
        std::ranges::upper_bound(running, random.uniform() * running.back()) - running.begin()));
  }
  return drawn;
}

}  // namespace nn
