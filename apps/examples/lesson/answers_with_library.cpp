// One answer to each exercise of Parts 2 and 3. `./run lesson --answers` checks these.
#include "with_library.hpp"

namespace lesson {

void MyDense::build(const nn::Shapes& inputs) {
  kernel_ = add_weight("kernel", {inputs[0].back(), units_}, "glorot_uniform");
  bias_ = add_weight("bias", {units_}, "zeros");
}

nn::Variable MyDense::call(const nn::Variables& inputs, nn::Context& /*context*/) {
  return matmul(inputs[0], kernel_) + bias_;
}

nn::Variable last_word(const nn::Variable& x) { return unstack(x, 1).back(); }

nn::Variable average(const nn::Variable& x) { return mean(x, 1); }

nn::Variable recurrent(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b) {
  nn::Variable memory = nn::Tensor::zeros({x.shape()[0], x.shape()[2]});
  for (const nn::Variable& word : unstack(x, 1)) memory = tanh(matmul(word, a) + matmul(memory, b));
  return memory;
}

nn::Variable attention(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b) {
  const nn::Variable query = matmul(last_word(x), a);
  const nn::Variable keys = matmul(x, b);
  const nn::Variable weights = nn::softmax(sum(keys * expand_dims(query, 1), -1));
  return sum(x * expand_dims(weights, -1), 1);
}

}  // namespace lesson
