#include "nn/graph/parts.hpp"

#include <optional>

#include "nn/cpu/parallel.hpp"
#include "nn/ops.hpp"

namespace nn {
namespace {

Tensor examples_of(const Tensor& all, Index first, Index count) {
  return take(all, in_order(count, first));
}

struct Part {
  Variables sources;  // Its inputs, and then the weights.
  Variable output;
  Variable end;  // A number whose gradient gives the output its `gradient`.
  std::shared_ptr<Tensor> gradient = std::make_shared<Tensor>();
};

// Works out the gradients of all sources when the first is asked for.
class Backward {
 public:
  Backward(std::vector<Part> parts, std::size_t inputs)
      : parts_(std::move(parts)), inputs_(inputs) {}

  // Freeing the ops is work too.
  ~Backward() {
    parallel_for(std::ssize(parts_), [&](Index i) { parts_[i] = {}; });
  }
  Backward(const Backward&) = delete;
  Backward& operator=(const Backward&) = delete;

  Variable to(std::size_t source, const Variable& gradient) {
    if (!gradient.value().shares_memory_with(last_gradient_))
      run(last_gradient_ = gradient.value());
    Variables pieces;
    Tensor total;
    for (const Tensors& found : found_) {
      if (source < inputs_) pieces.emplace_back(found[source]);
      if (source >= inputs_) accumulate(total, found[source]);
    }
    return source < inputs_ ? concatenate(pieces, 0) : total;
  }

 private:
  void run(const Tensor& gradient) {
    gradient.values();  // A sparse one becomes dense once, and not in each thread.
    found_.resize(parts_.size());
    parallel_for(std::ssize(parts_), [&](Index i) {
      Part& part = parts_[i];
      *part.gradient =
          examples_of(gradient, i * parts_[0].output.shape()[0], part.output.shape()[0]);
      found_[i] = gradients(part.end, part.sources);
    });
  }

  std::vector<Part> parts_;
  std::size_t inputs_;
  Tensor last_gradient_;
  std::vector<Tensors> found_;
};

}  // namespace

Variable in_parts(const Variables& inputs, const Variables& weights, Index size,
                  const std::function<Variable(const Variables&, Index)>& compute) {
  const Index batch = inputs[0].shape()[0];
  const bool is_paused = NoGradients::is_active();
  std::vector<Part> parts(divide_up(batch, size));
  parallel_for(std::ssize(parts), [&](Index i) {
    std::optional<NoGradients> pause;
    if (is_paused) pause.emplace();
    Part& part = parts[i];
    const Index count = std::min(size, batch - i * size);
    for (const Variable& input : inputs) {
      const Variable own = examples_of(input.value(), i * size, count);
      own.set_tracked(input.is_tracked());
      part.sources.push_back(
          input.has_mask() ? own.with_mask(examples_of(input.mask(), i * size, count)) : own);
    }
    part.output = compute(part.sources, i);
    part.end =
        op(Tensor::zeros({}),
           {{part.output, [gradient = part.gradient](const Variable&) { return *gradient; }}});
    part.sources.insert(part.sources.end(), weights.begin(), weights.end());
  });

  Variables outputs;
  for (const Part& part : parts) outputs.push_back(stop_gradient(part.output));
  const Variable whole = concatenate(outputs, 0);
  Variables sources = inputs;
  sources.insert(sources.end(), weights.begin(), weights.end());
  const auto backward = std::make_shared<Backward>(std::move(parts), inputs.size());
  std::vector<Edge> edges;
  for (std::size_t i = 0; i < sources.size(); ++i)
    edges.push_back({sources[i], [=](const Variable& g) { return backward->to(i, g); }});
  return op(whole.value(), std::move(edges)).with_mask(whole.mask());
}

}  // namespace nn
