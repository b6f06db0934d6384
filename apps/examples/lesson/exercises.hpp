// The exercises of docs/exercises.md. You write them in yours.cpp, and `./run lesson` checks them.
#pragma once

#include <nn/nn.hpp>
#include <vector>

namespace lesson {

/// What an exercise throws until you have written it.
struct NotYet {};

// Part 1: by hand, with nothing but loops.

using Vector = std::vector<float>;
using Matrix = std::vector<Vector>;  ///< A list of rows.

/// 1. `size` numbers: a 1 at the place `id`, and 0 at all others.
Vector one_hot(int id, int size);

/// 2. The sum of the rows of `weights`, each times its own number of `input`.
Vector dense(const Vector& input, const Matrix& weights);

/// 3. The exp of each score, divided by the sum of them all.
Vector softmax(const Vector& scores);

struct Network {
  Matrix first;   ///< A row for each word: its vector.
  Matrix second;  ///< A row for each dimension, and a column for each word.
};

/// 4. One step of gradient descent on one pair of words. Returns the loss before the step.
float learn(Network& network, int word, int target, float rate);

// Part 2: a layer.

/// 5. A dense layer with a bias.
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

/// 6. The last word's vector.
nn::Variable last_word(const nn::Variable& x);

/// 7. The average of the words' vectors.
nn::Variable average(const nn::Variable& x);

/// 8. A memory that starts at 0, and at each word becomes tanh(word · a + memory · b).
nn::Variable recurrent(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b);

/// 9. A weighted average. A word's score is the dot product of its key, word · b, and the query,
/// which is last word · a. The weights are the softmax of the scores.
nn::Variable attention(const nn::Variable& x, const nn::Variable& a, const nn::Variable& b);

}  // namespace lesson
