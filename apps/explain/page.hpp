// Laying out the explanation within 100 columns.
#pragma once

#include "apps/common/terminal.hpp"
#include "models/trace/trace.hpp"
#include "models/training.hpp"

namespace cli {

using models::Objective;
using models::Trace;
using nn::Id;
using nn::Index;
using Cells = std::vector<std::string>;

class Page {
 public:
  static constexpr int width = 100;

  explicit Page(const models::Corpus& corpus) : corpus_(corpus), vocabulary_(corpus.vocabulary()) {}

  void heading(std::string_view title);

  /// A paragraph, wrapped.
  void say(std::string_view words);

  /// An indented table; see `aligned`. Lines that are too long are cut short.
  void table(const Table& rows, std::string_view alignment = "lr", const std::string& caption = "");

  /// A word that fits a table. A row past the vocabulary's end, in a table that has a block of rows
  /// for each of several inputs, gives the block too; with subwords it is an n-gram.
  std::string word(nn::Index row) const;
  std::string words(std::span<const nn::Id> ids) const;

  /// What a softmax chooses among: "label" or "word", and the name of one.
  const char* target_kind() const { return corpus_.labels().size() > 0 ? "label" : "word"; }
  std::string target(nn::Id id) const {
    return shortened(printable(corpus_.targets().word(id)), 13);
  }

  nn::Index vocabulary_size() const { return vocabulary_.size(); }
  const std::string& text() const { return text_; }

 private:
  const models::Corpus& corpus_;
  models::Vocabulary vocabulary_;
  std::string text_;
};

/// Four decimals.
std::string number(double value);

/// Adds up to `most` of the values to a line of a table, and an ellipsis if there are more.
void add_numbers(Cells& cells, std::span<const float> values, nn::Index most);

/// Adds a title above such a group of values.
void add_title(Cells& cells, const std::string& title, nn::Index values, nn::Index most);

// What the tables of the forward and the backward pass share.

constexpr nn::Index most_rows = 14;
constexpr nn::Index most_columns = 7;  ///< In a table of one group of values.
constexpr nn::Index few_columns = 3;   ///< In a table of several.
constexpr nn::Index small_vocabulary = 45;

/// A label and the first of some values.
Cells labelled(const std::string& label, std::span<const float> values);
void add_rows(Table& table, const std::string& label, const nn::Tensor& tensor);

std::vector<float> column(const nn::Tensor& matrix, nn::Index which);

/// All of a small vocabulary; else the target and the likeliest words.
std::vector<nn::Id> shown_words(const models::Trace& trace, nn::Id target);

/// Whether a step is a table whose rows its input picks and adds.
bool picks_rows(const models::Trace::Step& step);

std::string sample_name(const Page& page, const models::Trace& trace, nn::Index row);

// The parts of the explanation.

/// Sentences, vocabulary, windows, examples and one-hots.
void explain_data(Page& page, models::Training& training, const models::WordExamples& followed,
                  models::Objective objective);

/// `target` is -1 unless the model predicts a word.
void explain_forward(Page& page, const models::Trace& trace, const nn::Batch& example,
                     nn::Id target);
void explain_backward(Page& page, const models::Trace& trace, nn::Id target);
void explain_update(Page& page, const models::Trace& trace, const models::Descent& descent,
                    nn::Id target);

}  // namespace cli
