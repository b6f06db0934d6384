// Asking a model's network what comes next, or what goes with some words or items.
#pragma once

#include "models/query/questions.hpp"

namespace models {

class Predictor {
 public:
  using Tokens = std::vector<std::string>;

  /// It is an error unless the model `can_predict`.
  explicit Predictor(const TrainedModel& model);

  const Lexicon& lexicon() const { return lexicon_; }
  bool predicts_next() const { return type_.predicts_next; }

  /// Allows only these rows of the model's vectors as answers.
  void answer_among(std::span<const Index> rows);

  /// The `count` likeliest words, given some words, items or texts. A model of context leaves out
  /// those that it lacks, but needs one that it knows; and it does not answer with the query's own.
  /// A model of the next word needs the unknown word to stand for them.
  Ranking predict(const Tokens& parts, Index count) const;

  /// The same for each of these rows by itself.
  std::vector<Ranking> predict_for_each(std::span<const Index> rows, Index count) const;

  /// Draws `count` words to follow a text, each in the light of those before. The unknown word is
  /// never drawn.
  Ranking generate(const std::string& text, Index count, nn::Random random,
                   float temperature) const;

 private:
  Index rows_at_once() const;
  Tokens read(const Tokens& parts, Lexicon::Notes& notes) const;
  nn::Graph up_to_output(const Tokens& tokens) const;

  /// A row for each query, with the logarithm of each word's probability.
  nn::Tensor log_probabilities(std::span<const Tokens> queries) const;
  std::vector<Ranking> likeliest(std::span<const Tokens> queries, Index count) const;
  Ranking best(std::span<const float> logarithms, const Tokens& query, Index count) const;

  const ModelType& type_;
  nn::Graph network_;
  Vocabulary vocabulary_;  // The network's, which may have words without a vector.
  Bags bags_;
  Lexicon lexicon_;
  std::vector<Id> answers_;
};

}  // namespace models
