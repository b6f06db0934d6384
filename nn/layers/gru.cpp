#include "nn/graph/registry.hpp"
#include "nn/layers/recurrent.hpp"

namespace nn {
namespace {

class GRULayer : public RecurrentLayer {
 public:
  explicit GRULayer(Index width = 1, RecurrentOptions chosen = {})
      : RecurrentLayer(width, std::move(chosen), 3, 1) {}

  void fields(Fields& fields) override {
    RecurrentLayer::fields(fields);
    fields("reset_after", options.reset_after);
  }

 private:
  // With `reset_after` there are two rows: for the input, and for the state.
  Variable add_bias() override {
    return add_weight("bias", options.reset_after ? Shape{2, 3 * units} : Shape{3 * units},
                      options.bias_initializer);
  }

  Variables step(const Variable& x, const Variable& h, const Variable& h_bias,
                 const Variables& state) const override {
    const auto from_input = split(x, 3);
    const auto from_state = split(matmul(h, recurrent_kernel, h_bias), 3);
    const Variable update = gate(from_input[0] + from_state[0]);
    const Variable reset = gate(from_input[1] + from_state[1]);
    const Variable recalled = options.reset_after
                                  ? reset * from_state[2]
                                  : matmul(reset * h, slice(recurrent_kernel, 1, 2 * units, units));
    const Variable candidate = activation(from_input[2] + recalled);
    return {candidate + update * (state[0] - candidate)};
  }
};

const bool gru_registered =
    register_layer<GRULayer>("GRU", {R"({"units": 2, "return_sequences": true})"});

}  // namespace

Handle<> GRU(Index units, RecurrentOptions options) {
  return make<GRULayer>(units, std::move(options));
}

}  // namespace nn
