// One answer to each exercise of Part 1. `./run lesson --answers` checks these.
#include <algorithm>
#include <cmath>

#include "by_hand.hpp"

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

float measured_slope(const std::function<float(float)>& f, float x, float nudge) {
  return (f(x + nudge) - f(x - nudge)) / (2 * nudge);
}

Slopes chain_rule(float input, float first, float second, float target) {
  const float hidden = input * first;
  const float output = hidden * second;
  const float output_slope = 2 * (output - target);
  const float hidden_slope = output_slope * second;
  return {.first = hidden_slope * input, .second = output_slope * hidden};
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

float learn_sampled(Network& network, int word, int target, const std::vector<int>& noise,
                    float rate) {
  const Vector hidden = network.first[word];  // A copy, because the row moves below.
  std::vector<int> candidates = noise;
  candidates.push_back(target);
  float loss = 0;
  for (const int candidate : candidates) {
    float score = 0;
    for (std::size_t d = 0; d < hidden.size(); ++d)
      score += hidden[d] * network.second[d][candidate];
    const float yes = 1 / (1 + std::exp(-score));
    const bool is_real = candidate == target;
    loss -= std::log(is_real ? yes : 1 - yes);
    const float error = is_real ? yes - 1 : yes;
    for (std::size_t d = 0; d < hidden.size(); ++d) {
      network.first[word][d] -= rate * error * network.second[d][candidate];
      network.second[d][candidate] -= rate * error * hidden[d];
    }
  }
  return loss;
}

}  // namespace lesson
