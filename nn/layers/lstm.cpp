#include "nn/graph/registry.hpp"
#include "nn/layers/recurrent.hpp"

namespace nn {
namespace {

class LSTMLayer : public RecurrentLayer {
 public:
  explicit LSTMLayer(Index width = 1, RecurrentOptions chosen = {})
      : RecurrentLayer(width, std::move(chosen), 4, 2) {}

  void fields(Fields& fields) override {
    RecurrentLayer::fields(fields);
    fields("unit_forget_bias", options.unit_forget_bias);
  }

 private:
  Variable add_bias() override {
    return add_weight("bias", {4 * units},
                      [chosen = options, width = units](const Shape& shape, Random random) {
                        Tensor start = initializer(chosen.bias_initializer)(shape, random);
                        // An open forget gate lets early training remember.
                        if (chosen.unit_forget_bias)
                          std::fill_n(start.edit().begin() + width, width, 1.0F);
                        return start;
                      });
  }

  // The state is the output and the cell, which is the memory.
  Variables step(const Variable& x, const Variable& h, const Variable& h_bias,
                 const Variables& state) const override {
    const auto parts = split(x + matmul(h, recurrent_kernel, h_bias), 4);
    const Variable cell = gate(parts[1]) * state[1] + gate(parts[0]) * activation(parts[2]);
    return {gate(parts[3]) * activation(cell), cell};
  }
};

const bool lstm_registered = register_layer<LSTMLayer>("LSTM", {R"({"units": 2})"});

}  // namespace

Handle<> LSTM(Index units, RecurrentOptions options) {
  return make<LSTMLayer>(units, std::move(options));
}

}  // namespace nn
