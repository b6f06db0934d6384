// Parts 2 and 3 of docs/exercises.md. You write them in yours_with_library.cpp.
#pragma once

#include <nn/nn.hpp>

#include "not_yet.hpp"

namespace lesson {

// Part 2: a layer.

/// 7. A dense layer with a bias.
class MyDense : public nn::Layer {
 public:
  explicit MyDense(nn::Index units) : units_(units) {}
  void build(const nn::Shapes& inputs) override;
  nn::Variable call(const nn::Variables& inputs, nn::Context& context) override;

 private:
  nn::Index units_;
  nn::Variable kernel_;
  nn::Variable bias_;
};

// Part 3: the ladder. Each takes sentences of the shape (batch, words, width), with a vector for
// each word, and gives one vector for each sentence. The weights `a` and `b` have the shape (width,
// width).

/// 8. The last word's vector.
nn::Variable last_word(const nn::Variable& x);

/// 9. The average of the words' vectors.
nn::Variable average(const nn::Variable& x);

/// 10. A memory that starts at 0, and at each word becomes tanh(word · a + memory · b).
nn::Variable recurrent(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b);

/// 11. A weighted average. A word's score is the dot product of its key, word · b, and the query,
/// which is last word · a. The weights are the softmax of the scores.
nn::Variable attention(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b);

}  // namespace lesson
