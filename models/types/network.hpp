// What a model type is given, and the network that it declares.
#pragma once

#include <cmath>
#include <functional>

#include "models/config/config.hpp"
#include "nn/base/error.hpp"
#include "nn/graph/symbol.hpp"
#include "nn/train/losses.hpp"

namespace models {

/// What a model type has to work with.
struct Task {
  const Config& config;  ///< Resolved.
  const Corpus& corpus;

  /// Long work calls this now and then. It throws if the run is cancelled.
  std::function<void()> poll = [] {};

  double start_length = 0;  ///< The typical length of the vectors that it starts from, if any.
  /// The bytes that are left beside the model, for examples that are held in memory.
  double spare_memory = INFINITY;

  int processes = 1;      ///< That train together.
  bool holds_out = true;  ///< False once a trial is over; see `TrainingConfig::refits`.

  Index words() const { return corpus.vocabulary().size(); }

  /// The value of one of the type's own keys.
  template <class T>
  T operator[](const Key<T>& key) const {
    if (const std::optional<T> value = key.of(config.model)) return *value;
    throw nn::Error("the type {} uses model.{} without taking it in its settings",
                    config.model.type, key.name());
  }
};

/// The losses that --explain and the report can work through by hand, and any `other`.
enum class Objective { softmax, negative_sampling, hierarchical_softmax, other };

/// A loss, and what it is known to mean. A plain nn::Loss converts to one that claims nothing.
struct TaskLoss {
  template <std::convertible_to<nn::Loss> Function>
  TaskLoss(Function loss, std::string sentence = {})
      : function(std::move(loss)), explanation(std::move(sentence)) {}

  nn::Loss function;
  std::string explanation;  ///< For --explain, below the loss of its example.
  Objective objective = Objective::other;
  nn::Symbol of{};  ///< The output for which `objective` holds.
};

/// A weight whose rows stand for something.
struct Table {
  /// With several words in the input, as in a bigram, there is a block of `words` for each.
  enum class Rows { words, nodes, labels };

  nn::Variable weight{};
  Rows rows = Rows::words;
  bool by_column = false;  ///< It is the columns instead, as in the kernel before a softmax.
};

/// What is left out after `loss` follows from the rule in `find_tables`.
struct Network {
  nn::Symbols inputs;
  nn::Symbol output;
  TaskLoss loss;

  Table input_table{};  ///< Its first block holds the word vectors, unless model.vectors differs.
  Table output_table{};
  std::vector<Table> other_tables{};  ///< Such as a bias for each word.
  nn::Symbol hidden{};                ///< The values from which the output is predicted.

  /// In word2vec's two tables, the usual product of a trained word's input and output rows. With
  /// it, output rows can be guessed for vectors that come without any.
  std::optional<double> self_score{};

  bool ignores_order = false;  ///< Of the words of one example's input.
  std::string
      output_note{};  ///< For the report: what the output and the target are, if they are no word.
  float input_scale = 1;  ///< What it multiplies the rows of its input table by.
  std::string caveat{};   ///< Something that the run should say before it starts.

  /// The table that this weight is, or null.
  const Table* table_of(const nn::Variable& weight) const;
};

/// Fills in the tables and the hidden values that a network does not declare. The first weight with
/// the rows of `bags` is the input table, and a layer named "output" takes the hidden values and
/// holds the output table.
void find_tables(Network& network, const Bags& bags);

}  // namespace models
