// Your answers to Part 1. by_hand.hpp says what each must do; write it in place of its `throw`.
#include <algorithm>
#include <cmath>

#include "by_hand.hpp"

// NOLINTBEGIN(misc-unused-parameters): an exercise uses them only once it is written.
namespace lesson {

Vector one_hot(int id, int size) {
  throw NotYet{.exercise = 1};  // Replace this line.
}

Vector dense(const Vector& input, const Matrix& weights) {
  throw NotYet{.exercise = 2};  // Replace this line.
}

Vector softmax(const Vector& scores) {
  throw NotYet{.exercise = 3};  // Replace this line.
}

float measured_slope(const std::function<float(float)>& f, float x, float nudge) {
  throw NotYet{.exercise = 4};  // Replace this line.
}

Slopes chain_rule(float input, float first, float second, float target) {
  throw NotYet{.exercise = 4};  // Replace this line.
}

float learn(Network& network, int word, int target, float rate) {
  throw NotYet{.exercise = 5};  // Replace this line.
}

float learn_sampled(Network& network, int word, int target, const std::vector<int>& noise,
                    float rate) {
  throw NotYet{.exercise = 6};  // Replace this line.
}

}  // namespace lesson
// NOLINTEND(misc-unused-parameters)
