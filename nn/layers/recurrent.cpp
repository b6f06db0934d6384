#include "nn/layers/recurrent.hpp"

#include "nn/layers/activation.hpp"
#include "nn/layers/dropout.hpp"

namespace nn {

void RecurrentLayer::build(const Shapes& inputs) {
  if (inputs.size() > 1) expect_inputs(1 + states_, inputs.size());
  kernel_ =
      add_weight("kernel", {sequence(inputs[0])[2], gates_ * units}, options.kernel_initializer);
  recurrent_kernel =
      add_weight("recurrent_kernel", {units, gates_ * units}, options.recurrent_initializer);
  if (options.use_bias) bias_ = add_bias();
}

Variable RecurrentLayer::call(const Variables& inputs, Context& context) {
  Variable x = inputs[0].without_mask();
  const Index batch = sequence(x.shape())[0];
  const Variables masks =
      inputs[0].has_padding() ? unstack(padding_mask(inputs[0]), 1) : Variables();
  // Dropout takes the same values from every step.
  if (options.dropout > 0)
    x = x * dropout(Tensor::full({batch, 1, x.shape()[2]}, 1), options.dropout, context);
  const Variable kept =
      dropout(Tensor::full({batch, units}, 1), options.recurrent_dropout, context);

  const Variables biases =
      bias_ && bias_.shape().size() == 2 ? Variables(unstack(bias_)) : Variables{bias_, {}};
  // The inputs do not depend on the state, so one product serves all steps.
  const Variables steps = unstack(matmul(x, kernel_, biases[0]), 1);
  Variables state(inputs.begin() + 1, inputs.end());
  Variable output = Tensor::zeros({batch, units});
  state.resize(states_, output);
  Variables outputs;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::size_t t = options.go_backwards ? steps.size() - 1 - i : i;
    const Variables next = step(
        steps[t], options.recurrent_dropout > 0 ? state[0] * kept : state[0], biases[1], state);
    if (masks.empty() || std::ranges::count(masks[t].value().values(), 0) == 0) {
      state = next;
      output = next[0];
    } else {
      for (std::size_t part = 0; part < states_; ++part)
        state[part] = where(masks[t], next[part], state[part]);
      output = inputs.size() == 1 ? state[0] : where(masks[t], next[0], output);
    }
    outputs.push_back(output);
  }
  return options.return_sequences ? stack(outputs, 1) : output;
}

Tensor RecurrentLayer::compute_mask(const Variables& inputs, const Variable& /*output*/) const {
  if (!options.return_sequences || !inputs[0].mask()) return {};
  Variables steps = unstack(inputs[0].mask(), 1);
  if (options.go_backwards) std::ranges::reverse(steps);
  return stack(steps, 1).value();
}

// Each part reads all the weights at each step, so there should be few.
Index RecurrentLayer::part_size(const Variables& inputs) const {
  return std::clamp<Index>(divide_up(inputs[0].shape()[0], 2), 8, 32);
}

Variable RecurrentLayer::gate(const Variable& x) const {
  return activate(options.recurrent_activation, x);
}
Variable RecurrentLayer::activation(const Variable& x) const {
  return activate(options.activation, x);
}

void RecurrentLayer::fields(Fields& fields) {
  fields("units", units, {.min = 1, .max = largest_id, .required = true});
  fields("activation", options.activation, {.choices = activation_names()});
  fields("recurrent_activation", options.recurrent_activation, {.choices = activation_names()});
  fields("use_bias", options.use_bias);
  fields("kernel_initializer", options.kernel_initializer, {.choices = initializer_names()});
  fields("recurrent_initializer", options.recurrent_initializer, {.choices = initializer_names()});
  fields("bias_initializer", options.bias_initializer, {.choices = initializer_names()});
  fields("dropout", options.dropout, {.min = 0, .max = 0.99});
  fields("recurrent_dropout", options.recurrent_dropout, {.min = 0, .max = 0.99});
  fields("return_sequences", options.return_sequences);
  fields("go_backwards", options.go_backwards);
}

}  // namespace nn
