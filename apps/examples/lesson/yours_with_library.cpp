// Your answers to Parts 2 and 3. with_library.hpp says what each must do; write it in place of its
// `throw`.
#include "with_library.hpp"

// NOLINTBEGIN(misc-unused-parameters): an exercise uses them only once it is written.
namespace lesson {

void MyDense::build(const nn::Shapes& inputs) {
  throw NotYet{.exercise = 7};  // Replace this line.
}

nn::Variable MyDense::call(const nn::Variables& inputs, nn::Context& /*context*/) {
  throw NotYet{.exercise = 7};  // Replace this line.
}

nn::Variable last_word(const nn::Variable& x) {
  throw NotYet{.exercise = 8};  // Replace this line.
}

nn::Variable average(const nn::Variable& x) {
  throw NotYet{.exercise = 9};  // Replace this line.
}

nn::Variable recurrent(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b) {
  throw NotYet{.exercise = 10};  // Replace this line.
}

nn::Variable attention(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b) {
  throw NotYet{.exercise = 11};  // Replace this line.
}

}  // namespace lesson
// NOLINTEND(misc-unused-parameters)
