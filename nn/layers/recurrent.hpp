// Layers that read (batch, steps, width) a step at a time, and carry a state along. A masked step
// leaves the state as it is. Further inputs, if any, are the initial state.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

struct RecurrentOptions {
  std::string activation = "tanh";
  std::string recurrent_activation = "sigmoid";  ///< Of the gates.
  bool use_bias = true;
  std::string kernel_initializer = "glorot_uniform";
  std::string recurrent_initializer = "orthogonal";
  std::string bias_initializer = "zeros";
  bool unit_forget_bias = true;  ///< LSTM only: the forget gate's bias starts at 1.
  float dropout = 0;
  float recurrent_dropout = 0;
  bool return_sequences = false;  ///< The output of every step, and not only of the last.
  bool go_backwards = false;
  bool reset_after = true;  ///< GRU only: the reset gate comes after the product with the state.
};

/// The gated recurrent unit (Cho and others, 2014). Its weights' columns are for the update gate,
/// the reset gate and the candidate.
Handle<> GRU(Index units, RecurrentOptions options = {});

/// Long short-term memory (Hochreiter and Schmidhuber, 1997). Its weights' columns are for the
/// input gate, the forget gate, the candidate and the output gate.
Handle<> LSTM(Index units, RecurrentOptions options = {});

/// Reads a sequence with two layers like this one, from its start and from its end. `merge_mode`
/// is "concat", "sum", "mul" or "ave". A masked step gives zeros.
Handle<> Bidirectional(const Handle<>& layer, const std::string& merge_mode = "concat");

/// What they share: the weights, and the loop over the steps.
class RecurrentLayer : public Layer {
 public:
  void build(const Shapes& inputs) override;
  Variable call(const Variables& inputs, Context& context) override;
  Tensor compute_mask(const Variables& inputs, const Variable& output) const override;
  Index part_size(const Variables& inputs) const override;
  void fields(Fields& fields) override;

 protected:
  RecurrentLayer(Index width, RecurrentOptions chosen, Index gates, std::size_t states)
      : units(width), options(std::move(chosen)), gates_(gates), states_(states) {}

  /// Adds the weight "bias", and returns it. If it has two rows, the second goes with the state.
  virtual Variable add_bias() = 0;

  /// The next state, whose first part is the output. `x` is the step's input times the kernel, plus
  /// its bias, and `h` the last output after any recurrent dropout.
  virtual Variables step(const Variable& x, const Variable& h, const Variable& h_bias,
                         const Variables& state) const = 0;

  Variable gate(const Variable& x) const;
  Variable activation(const Variable& x) const;

  Index units;
  RecurrentOptions options;
  Variable recurrent_kernel;

 private:
  Index gates_;
  std::size_t states_;
  Variable kernel_;
  Variable bias_;
};

}  // namespace nn
