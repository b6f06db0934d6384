// A plausible wrong answer to each exercise of Parts 2 and 3. A test sees that all are rejected.
#include "with_library.hpp"

namespace lesson {

void MyDense::build(const nn::Shapes& inputs) {
  kernel_ = add_weight("kernel", {inputs[0].back(), units_}, "glorot_uniform");
  bias_ = add_weight("bias", {units_}, "zeros");
}

nn::Variable MyDense::call(const nn::Variables& inputs, nn::Context& /*context*/) {
  return matmul(inputs[0], kernel_) + bias_.value();  // The bias never learns.
}

// These two are swapped.
nn::Variable last_word(const nn::Variable& x) { return mean(x, 1); }

nn::Variable average(const nn::Variable& x) { return unstack(x, 1).back(); }

nn::Variable recurrent(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b) {
  // A Tensor forgets how it was computed, so nothing before it learns.
  nn::Tensor memory = nn::Tensor::zeros({x.shape()[0], x.shape()[2]});
  for (const nn::Variable& word : unstack(x, 1))
    memory = tanh(matmul(word, a) + matmul(memory, b)).value();
  return memory;
}

nn::Variable attention(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b) {
  const nn::Variable query = matmul(unstack(x, 1).back(), a);
  const nn::Variable keys = matmul(x, b).value();  // The keys never learn.
  const nn::Variable weights = nn::softmax(sum(keys * expand_dims(query, 1), -1));
  return sum(x * expand_dims(weights, -1), 1);
}

}  // namespace lesson
