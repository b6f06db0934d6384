// Asking a classifier for the labels of texts.
#pragma once

#include "models/corpus/builder.hpp"
#include "models/query/questions.hpp"

namespace models {

class Classifier {
 public:
  /// It is an error unless the model `has_labels`.
  explicit Classifier(const TrainedModel& model);

  /// With their counts in training, the commonest first.
  const Vocabulary& labels() const { return labels_; }

  /// The `count` likeliest labels of a text. Its unknown words are left out, and noted.
  Ranking predict(const std::string& text, Index count) const;

  /// For each label, the frequent words that make it likeliest when they are the whole text.
  std::vector<Ranking> telling_words(Index count) const;

  /// A row for each text, with each label's probability. A text without words says nothing, so it
  /// gets the labels' shares in training.
  nn::Tensor probabilities(const Texts& texts) const;

  /// Reads a corpus as the model's own was read. `source` says where it is, how it is stored and
  /// whether its labels are wanted; the columns that it does not name are the model's.
  Scan read(CorpusOptions source, const Supply& supply = {},
            const std::function<void(Index)>& progress = {}) const;

  /// Passes on each record's probabilities in turn, with the number of its known words.
  using Sink = std::function<void(std::span<const float> probabilities, Index words)>;
  void predict_each(const Scan& records, const Sink& sink) const;

 private:
  const ModelType& type_;
  nn::Graph network_;
  Vocabulary words_;
  Vocabulary labels_;
  Bags bags_;
  Pipeline pipeline_;
  CorpusOptions source_;
};

}  // namespace models
