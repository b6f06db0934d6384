#include "nn/layers/convolution.hpp"

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"
#include "nn/layers/activation.hpp"

namespace nn {
namespace {

class Conv1DLayer : public Layer {
 public:
  explicit Conv1DLayer(Index filters = 1, Index size = 1, Conv1DOptions options = {})
      : filters_(filters), size_(size), options_(std::move(options)) {}

  void build(const Shapes& inputs) override {
    const Shape& shape = sequence(only(inputs));
    if (options_.padding != "valid" && options_.padding != "same" && options_.padding != "causal")
      throw Error(R"(its padding must be "valid", "same" or "causal")");
    if (options_.strides < 1 || options_.dilation_rate < 1)
      throw Error("its strides and dilation_rate must be at least 1");
    if (options_.padding == "valid" && shape[1] != any_length && shape[1] < span())
      throw Error(R"(a window takes {} steps: give it as many, or use the padding "same")", span());
    kernel_ = add_weight("kernel", {size_, shape[2], filters_}, options_.kernel_initializer);
    if (options_.use_bias) bias_ = add_weight("bias", {filters_}, options_.bias_initializer);
  }

  Variable call(const Variables& inputs, Context& /*context*/) override {
    const Variable& x = only(inputs);
    const Sliding at = windows_in(x);
    const Variable real = x.has_padding() ? x * padding_mask(x) : x;
    const Variable y =
        matmul(windows(real.without_mask(), at), reshape(kernel_, {-1, filters_}), bias_);
    return activate(options_.activation, y).with_mask(mask_of(x, at));
  }

  Index part_size(const Variables& inputs) const override {
    return divide_up(512, inputs[0].shape()[1]);
  }

  void fields(Fields& fields) override {
    fields("filters", filters_, {.min = 1, .max = largest_id, .required = true});
    fields("kernel_size", size_, {.min = 1, .max = 10'000, .required = true});
    fields("strides", options_.strides, {.min = 1, .max = 10'000});
    fields("padding", options_.padding, {.choices = {"valid", "same", "causal"}});
    fields("dilation_rate", options_.dilation_rate, {.min = 1, .max = 10'000});
    fields("activation", options_.activation, {.choices = activation_names()});
    fields("use_bias", options_.use_bias);
    fields("kernel_initializer", options_.kernel_initializer, {.choices = initializer_names()});
    fields("bias_initializer", options_.bias_initializer, {.choices = initializer_names()});
  }

 private:
  Index span() const { return (size_ - 1) * options_.dilation_rate + 1; }

  Sliding windows_in(const Variable& x) const {
    const Index steps = x.shape()[1];
    const Index stride = options_.strides;
    Sliding at{size_, stride, options_.dilation_rate, 1 - span(), divide_up(steps, stride)};
    if (options_.padding == "same")
      at.first = -std::max<Index>((at.count - 1) * stride + span() - steps, 0) / 2;
    if (options_.padding == "same" && stride > 1 && x.has_padding())
      throw Error(R"(with strides, "same" would move its windows with the padding: use "causal")");
    if (options_.padding != "valid") return at;
    at.first = 0;
    // Too short a sequence has only masked windows, as it would have with padding.
    at.count = steps < span() ? steps : (steps - span()) / stride + 1;
    return at;
  }

  Tensor mask_of(const Variable& x, Sliding at) const {
    if (options_.padding == "valid" && x.shape()[1] < span())
      return Tensor::zeros({x.shape()[0], at.count});
    if (!x.has_mask()) return {};
    if (options_.padding != "valid") at = {1, at.stride, 1, 0, at.count};
    return equal(sum(windows(padding_mask(x), at), -1), static_cast<float>(at.size));
  }

  Index filters_;
  Index size_;
  Conv1DOptions options_;
  Variable kernel_;
  Variable bias_;
};

const bool convolution_registered = register_layer<Conv1DLayer>(
    "Conv1D", {R"({"filters": 3, "kernel_size": 2, "activation": "tanh"})", {{5, 4}}});

}  // namespace

Handle<> Conv1D(Index filters, Index kernel_size, Conv1DOptions options) {
  return make<Conv1DLayer>(filters, kernel_size, std::move(options));
}

}  // namespace nn
