#include "nn/layers/dropout.hpp"

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"

namespace nn {
namespace {

class DropoutLayer : public Layer {
 public:
  explicit DropoutLayer(float rate = 0) : rate_(rate) {}

  void build(const Shapes& /*inputs*/) override {
    const bool is_share = rate_ >= 0 && rate_ < 1;
    if (!is_share) throw Error("its rate must be at least 0 and below 1, not {}", rate_);
  }

  Variable call(const Variables& inputs, Context& context) override {
    return dropout(only(inputs), rate_, context);
  }

  void fields(Fields& fields) override {
    fields("rate", rate_, {.min = 0, .max = 1, .required = true});
  }

 private:
  float rate_;
};

const bool dropout_registered = register_layer<DropoutLayer>("Dropout", {R"({"rate": 0.4})"});

}  // namespace

Variable dropout(const Variable& x, float rate, Context& context) {
  if (!context.training || rate == 0) return x;
  const Tensor kept = greater(random_uniform(x.shape(), context.random, 0, 1), rate);
  context.random.bits();  // So that a second use gets other numbers.
  return x * (kept * (1 / (1 - rate)));
}

Handle<> Dropout(float rate) { return make<DropoutLayer>(rate); }

}  // namespace nn
