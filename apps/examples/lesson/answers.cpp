// One answer to each exercise. `./run lesson --answers` checks these.
#include <algorithm>
#include <cmath>

#include "exercises.hpp"

namespace lesson {

Vector one_hot(int id, int size) {
  Vector row(size, 0);
  row[id] = 1;
  return row;
}

Vector dense(const Vector& input, const Matrix& weights) {
  Vector output(weights[0].size(), 0);
  for (std::size_t row = 0; row < input.size(); ++row) {
    for (std::size_t column = 0; column < output.size(); ++column)
      output[column] += input[row] * weights[row][column];
  }
  return output;
}

Vector softmax(const Vector& scores) {
  // Taking the same from every score changes no probability, and keeps exp from overflowing.
  const float largest = std::ranges::max(scores);
  Vector result;
  float sum = 0;
  for (const float score : scores) {
    result.push_back(std::exp(score - largest));
    sum += result.back();
  }
  for (float& value : result) value /= sum;
  return result;
}

float learn(Network& network, int word, int target, float rate) {
  const int words = static_cast<int>(network.first.size());
  const Vector hidden = dense(one_hot(word, words), network.first);
  const Vector probabilities = softmax(dense(hidden, network.second));
  for (std::size_t d = 0; d < hidden.size(); ++d) {
    float hidden_gradient = 0;
    for (int other = 0; other < words; ++other) {
      const float error = probabilities[other] - (other == target ? 1.0F : 0.0F);
      hidden_gradient += error * network.second[d][other];  // Before this weight moves.
      network.second[d][other] -= rate * error * hidden[d];
    }
    network.first[word][d] -= rate * hidden_gradient;
  }
  return -std::log(probabilities[target]);
}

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
