// Part 1 of docs/exercises.md, which needs nothing but loops. You write it in yours_by_hand.cpp.
#pragma once

#include <functional>
#include <vector>

#include "not_yet.hpp"

namespace lesson {

using Vector = std::vector<float>;
using Matrix = std::vector<Vector>;  ///< A list of rows.

/// 1. `size` numbers: a 1 at the place `id`, and 0 at all others.
Vector one_hot(int id, int size);

/// 2. The sum of the rows of `weights`, each times its own number of `input`.
Vector dense(const Vector& input, const Matrix& weights);

/// 3. The exp of each score, divided by the sum of them all.
Vector softmax(const Vector& scores);

/// 4. The slope of `f` at `x`, measured from `x - nudge` to `x + nudge`.
float measured_slope(const std::function<float(float)>& f, float x, float nudge);

/// How fast the loss grows with each of two weights.
struct Slopes {
  float first;
  float second;
};

/// 4. The slopes of the loss (input × first × second - target)², by the chain rule.
Slopes chain_rule(float input, float first, float second, float target);

struct Network {
  Matrix first;   ///< A row for each word: its vector.
  Matrix second;  ///< A row for each dimension, and a column for each word.
};

/// 5. One step of gradient descent on one pair of words. Returns the loss before the step.
float learn(Network& network, int word, int target, float rate);

/// 6. The same with negative sampling. The `noise` words differ from `target` and from each other.
float learn_sampled(Network& network, int word, int target, const std::vector<int>& noise,
                    float rate);

}  // namespace lesson
