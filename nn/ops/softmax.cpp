#include <cmath>

#include "nn/base/error.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/eigen.hpp"
#include "nn/ops.hpp"
#include "nn/ops/masks.hpp"

namespace nn {
namespace {

// softmax(x) = exp(x - largest) / sum, row by row. Subtracting the largest keeps exp finite.
struct Normalizer {
  std::vector<float> largest;
  std::vector<float> sums;

  explicit Normalizer(const Tensor& x) : largest(x.rows()), sums(x.rows()) {
    const float* values = x.values().data();
    parallel_ranges(x.rows(), x.columns(), [&](Index first, Index last) {
      kernels::softmax_sums(values + first * x.columns(), last - first, x.columns(),
                            largest.data() + first, sums.data() + first);
    });
  }

  // Writes each row's probabilities, times that row's factor.
  void write(const Tensor& x, std::vector<float> factors, float* out) const {
    for (std::size_t r = 0; r < sums.size(); ++r) factors[r] /= sums[r];
    const float* values = x.values().data();
    parallel_ranges(x.rows(), x.columns(), [&](Index first, Index last) {
      const Index start = first * x.columns();
      kernels::scaled_exp(values + start, last - first, x.columns(), largest.data() + first,
                          factors.data() + first, out + start);
    });
  }
};

// Calls visit(row, position, weight) for every value that is not zero.
template <class Visit>
void for_nonzeros(const Tensor& tensor, Visit visit) {
  const Index rows = tensor.rows();
  const Index width = tensor.columns();
  if (const Entries* entries = tensor.entries()) {
    for (Index r = 0; r < rows; ++r) {
      for (Index i = entries->starts[r]; i < entries->starts[r + 1]; ++i) {
        visit(r, r * width + entries->columns[i], entries->weights[i]);
      }
    }
    return;
  }
  const auto values = tensor.values();
  for (Index i = 0; i < rows * width; ++i) {
    if (values[i] != 0) visit(i / width, i, values[i]);
  }
}

// y * (g - sum(g * y)), a row at a time, while it is in the cache.
Tensor softmax_gradient(const Tensor& y, const Tensor& g) {
  Tensor result = Tensor::uninitialized(y.shape());
  const auto shares = as_matrix(y);
  const auto gradient = as_matrix(g);
  auto out = edit_matrix(result);
  parallel_ranges(y.rows(), y.columns(), [&](Index first, Index last) {
    for (Index r = first; r < last; ++r)
      out.row(r) =
          shares.row(r).array() * (gradient.row(r).array() - gradient.row(r).dot(shares.row(r)));
  });
  return result;
}

}  // namespace

Variable softmax(const Variable& logits) {
  const bool skips_padding = logits.has_padding() && logits.mask().shape() == logits.shape();
  const Variable real = skips_padding ? where(logits.mask(), logits, -1e9F) : logits;
  // Deferred, because a cross-entropy loss goes back to the logits and never reads this.
  const Tensor y = Tensor::deferred(real.shape(), [x = real.value()](std::span<float> out) {
    Normalizer(x).write(x, std::vector<float>(x.rows(), 1), out.data());
  });
  Variable result =
      op(y, {{real, [=](const Variable& g) { return softmax_gradient(y, g.value()); }}});
  result.set_logits(Variable::Activation::softmax, real);
  return result;
}

Variable log_softmax(const Variable& logits) {
  const Variable shifted = logits - max(stop_gradient(logits), -1, true);
  return shifted - log(sum(exp(shifted), -1, true));
}

Variable softmax_cross_entropy(const Variable& logits, const Variable& targets) {
  if (logits.shape().empty() || logits.shape() != targets.shape()) {
    throw Error("cross-entropy needs predictions and targets of one shape, got {} and {}",
                to_string(logits.shape()), to_string(targets.shape()));
  }
  const auto normalizer = std::make_shared<const Normalizer>(logits.value());
  const auto surprise = [=](Index row, float logit) {
    return normalizer->largest[row] - logit + std::log(normalizer->sums[row]);
  };
  Tensor losses = Tensor::full({logits.shape().begin(), logits.shape().end() - 1}, 0);
  for_nonzeros(targets.value(), [&, loss = losses.edit(), x = logits.value().values()](
                                    Index row, Index i, float target) {
    loss[row] += target * surprise(row, x[i]);
  });

  // Prediction minus target, for targets that sum to 1.
  const auto to_logits = [=](const Variable& gradient) {
    const auto g = gradient.value().values();
    std::vector<float> factors(g.size());
    for_nonzeros(targets.value(),
                 [&](Index row, Index, float target) { factors[row] += g[row] * target; });
    Tensor result = Tensor::uninitialized(logits.shape());
    const auto out = result.edit();
    normalizer->write(logits.value(), std::move(factors), out.data());
    for_nonzeros(targets.value(),
                 [&](Index row, Index i, float target) { out[i] -= g[row] * target; });
    return result;
  };
  const auto to_targets = [=](const Variable& g) {
    Tensor result = logits.value();
    const auto out = result.edit();
    for (Index i = 0; i < std::ssize(out); ++i) out[i] = surprise(i / result.columns(), out[i]);
    return result * expand_dims(g, -1);
  };
  return keeping_axes(op(losses, {{logits, to_logits}, {targets, to_targets}}), logits,
                      losses.rank());
}

}  // namespace nn
