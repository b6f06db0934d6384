// A layer that averages the steps of (batch, steps, width), and learns which of them matter.
#include <nn/nn.hpp>

namespace {

class AttentionPooling : public nn::Layer {
 public:
  void build(const nn::Shapes& inputs) override {
    if (nn::only(inputs).size() != 3) throw nn::Error("it expects (None, steps, width)");
    query_ = add_weight("query", {inputs[0].back(), 1}, "zeros");
  }

  nn::Variable call(const nn::Variables& inputs, nn::Context& /*context*/) override {
    const nn::Variable& x = inputs[0];
    const auto scores = matmul(x, query_) / temperature_ - 1e9F * (1 - padding_mask(x));
    const auto shares = softmax(reshape(scores, {x.shape()[0], x.shape()[1]}));
    return sum(x * expand_dims(shares, -1), 1);
  }

  void fields(nn::Fields& fields) override {
    fields("temperature", temperature_, {.help = "Higher is closer to a plain mean", .min = 0.01});
  }

 private:
  float temperature_ = 1;
  nn::Variable query_;
};

const bool registered = nn::register_layer<AttentionPooling>("AttentionPooling");

}  // namespace
