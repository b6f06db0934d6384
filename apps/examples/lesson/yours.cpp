// Your answers. exercises.hpp says what each must do; write it in place of its `throw`.
#include <algorithm>
#include <cmath>

#include "exercises.hpp"

// NOLINTBEGIN(misc-unused-parameters): an exercise uses them only once it is written.
namespace lesson {

Vector one_hot(int id, int size) {
  throw NotYet();  // Exercise 1.
}

Vector dense(const Vector& input, const Matrix& weights) {
  throw NotYet();  // Exercise 2.
}

Vector softmax(const Vector& scores) {
  throw NotYet();  // Exercise 3.
}

float learn(Network& network, int word, int target, float rate) {
  throw NotYet();  // Exercise 4.
}

void MyDense::build(const nn::Shapes& inputs) {
  throw NotYet();  // Exercise 5.
}

nn::Variable MyDense::call(const nn::Variables& inputs, nn::Context& /*context*/) {
  throw NotYet();  // Exercise 5.
}

nn::Variable last_word(const nn::Variable& x) {
  throw NotYet();  // Exercise 6.
}

nn::Variable average(const nn::Variable& x) {
  throw NotYet();  // Exercise 7.
}

nn::Variable recurrent(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b) {
  throw NotYet();  // Exercise 8.
}

nn::Variable attention(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b) {
  throw NotYet();  // Exercise 9.
}

}  // namespace lesson
// NOLINTEND(misc-unused-parameters)
