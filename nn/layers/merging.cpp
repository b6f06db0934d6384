#include "nn/layers/merging.hpp"

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"

namespace nn {
namespace {

class ConcatenateLayer : public Layer {
 public:
  explicit ConcatenateLayer(int axis = -1) : axis_(axis) {}
  Variable call(const Variables& inputs, Context& /*context*/) override {
    if (axis_ % std::ssize(inputs[0].shape()) == 0) throw Error("it cannot join along the batch");
    return concatenate(inputs, axis_);
  }

  void fields(Fields& fields) override { fields("axis", axis_); }

 private:
  int axis_;
};

class DotLayer : public Layer {
 public:
  explicit DotLayer(DotOptions options = {}) : options_(options) {}

  Variable call(const Variables& inputs, Context& /*context*/) override {
    expect_inputs(2, inputs.size());
    const Shape& a = inputs[0].shape();
    const Shape& b = inputs[1].shape();
    if (options_.stepwise || (a.size() == 2 && b.size() == 2))
      return sum(inputs[0] * inputs[1], -1, true);
    Shape shape(a.begin(), a.end() - 1);
    shape.insert(shape.end(), b.begin() + 1, b.end() - 1);
    const auto rows = [](const Variable& x) {
      return reshape(x.without_mask(), {x.shape()[0], -1, x.shape().back()});
    };
    const Variable other =
        inputs[1].has_padding() ? inputs[1] * padding_mask(inputs[1]) : inputs[1];
    const Variable y = reshape(matmul(rows(inputs[0]), transpose(rows(other), {0, 2, 1})), shape);
    return y.with_mask(inputs[a.size() == 2 ? 1 : 0].mask());
  }

  void fields(Fields& fields) override { fields("stepwise", options_.stepwise); }

 private:
  DotOptions options_;
};

const bool merging_registered =
    register_layer<ConcatenateLayer>("Concatenate", {.inputs = {{2}, {3}}}) &&
    register_layer<DotLayer>("Dot", {.inputs = {{2, 3}, {4, 3}}});

}  // namespace

Handle<> Concatenate(int axis) { return make<ConcatenateLayer>(axis); }
Handle<> Dot(DotOptions options) { return make<DotLayer>(options); }

}  // namespace nn
