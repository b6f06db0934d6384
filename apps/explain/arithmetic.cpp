// One example forward and backward, as tables that a calculator can check.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "apps/explain/page.hpp"

namespace cli {
namespace {

using models::Objective;
using models::Trace;
using nn::Id;
using nn::Index;

constexpr Index most_rows = 14;
constexpr Index most_columns = 7;  // In a table of one group of values.
constexpr Index few_columns = 3;   // In a table of several.
constexpr Index small_vocabulary = 45;

Cells line(const std::string& label, std::span<const float> values) {
  Cells cells{label};
  add_numbers(cells, values, most_columns);
  return cells;
}

void add_rows(Table& table, const std::string& label, const nn::Tensor& tensor) {
  for (Index row = 0; row < std::min(tensor.rows(), most_rows); ++row)
    table.push_back(line(row == 0 ? label : "", tensor.row(row)));
  if (tensor.rows() > most_rows) table.push_back({"", "…"});
}

std::vector<float> column(const nn::Tensor& matrix, Index which) {
  std::vector<float> values(matrix.rows());
  for (Index row = 0; row < matrix.rows(); ++row) values[row] = matrix.row(row)[which];
  return values;
}

// All of a small vocabulary; else the target and the likeliest words.
std::vector<Id> shown_words(const Trace& trace, Id target) {
  std::vector<Id> ids(trace.logits.size());
  std::iota(ids.begin(), ids.end(), 0);
  if (std::ssize(ids) <= small_vocabulary) return ids;
  std::ranges::partial_sort(ids, ids.begin() + 8, {}, [&, logits = trace.logits.values()](Id id) {
    return std::tuple(id != target, -logits[id], id);
  });
  ids.resize(8);
  return ids;
}

// A row of a table that the words index, or of any other.
std::string row_name(const Page& page, Index row, Index rows) {
  return rows % page.vocabulary_size() == 0 ? page.word(row) : std::to_string(row);
}

bool picks_rows(const Trace::Step& step) {
  return step.kernel && step.input.entries() && step.input.rows() == 1;
}

void picked_rows(Page& page, const Trace::Step& step) {
  const nn::Entries& entries = *step.input.entries();
  page.say(fmt::format(
      "The layer \"{}\" multiplies its input by a table of {} rows. The zeros wipe out every row "
      "but {}{}.",
      step.name, nn::with_commas(step.kernel.rows()),
      entries.columns.size() == 1 ? "the one that the 1 picks" : "those of the input's words",
      step.bias ? ", and a bias is added" : ""));
  Table table;
  for (Index i = 0; i < std::min(std::ssize(entries.columns), most_rows); ++i) {
    const Id row = entries.columns[i];
    table.push_back(line(
        fmt::format("{:.4g} x row {}", entries.weights[i], row_name(page, row, step.kernel.rows())),
        step.kernel.row(row)));
  }
  if (std::ssize(entries.columns) > most_rows) table.push_back({"…"});
  if (step.bias) table.push_back(line("+ bias", step.bias.values()));
  if (step.activation != "linear") table.push_back(line("= sum", step.sum.values()));
  table.push_back(line(step.activation == "linear"
                           ? "= " + step.name
                           : fmt::format("{} = {}(sum)", step.name, step.activation),
                       step.value.values()));
  page.table(table);
}

void any_step(Page& page, const Trace::Step& step) {
  if (step.type == "Input") return;
  if (step.type == "Dropout")
    return page.say("Dropout zeroes some values at random in training. It is off here.");
  if (picks_rows(step)) return picked_rows(page, step);
  if (const nn::Entries* entries = step.value.entries()) {
    Cells terms;
    for (Index i = 0; i < std::min(std::ssize(entries->columns), most_rows); ++i) {
      terms.push_back(fmt::format("{:.4g} at {}", entries->weights[i],
                                  row_name(page, entries->columns[i], step.value.columns())));
    }
    if (std::ssize(entries->columns) > most_rows) terms.emplace_back("…");
    return page.say(fmt::format("{} makes {} numbers of the one-hots, all zeros but for {}.{}",
                                step.type, nn::with_commas(step.value.size()), nn::join(terms),
                                step.value.columns() > page.vocabulary_size()
                                    ? " (#2 marks a place in the second word's part.)"
                                    : ""));
  }
  page.say(fmt::format("The layer \"{}\" ({}) gives:", step.name, step.type));
  Table table;
  add_rows(table, step.name, step.value);
  page.table(table);
}

void softmax(Page& page, const Trace& trace, Id target) {
  const Trace::Step& output = trace.steps.back();
  page.say(fmt::format(
      "{} Softmax turns the logits into probabilities: exp(logit), divided by the sum of them all.",
      output.kernel ? fmt::format("Every word has a column in the layer \"{}\". Its logit is the "
                                  "dot product of the hidden values and that column{}.",
                                  output.name, output.bias ? ", plus a bias" : "")
                    : "The last layer has a score for every word, its logit."));
  Table table{{"word"}};
  if (output.kernel) add_title(table[0], "column", output.kernel.rows(), few_columns);
  if (output.bias) table[0].emplace_back("bias");
  table[0].insert(table[0].end(), {"logit", "exp", "probability"});
  const std::vector<Id> ids = shown_words(trace, target);
  const auto logits = trace.logits.values();
  const auto probabilities = output.value.values();
  double total = 0;
  for (const float logit : logits) total += std::exp(double{logit});
  double other_exp = total;
  double other_probability = 1;
  // Four decimals would leave nothing of a probability in a large vocabulary.
  const auto probability = [&](double value) {
    return fmt::format("{:.{}f}", value, ids.size() < logits.size() ? 7 : 4);
  };
  for (const Id id : ids) {
    Cells& cells = table.emplace_back(Cells{page.word(id)});
    if (output.kernel) add_numbers(cells, column(output.kernel, id), few_columns);
    if (output.bias) cells.push_back(number(output.bias.values()[id % output.bias.size()]));
    cells.insert(cells.end(), {number(logits[id]), number(std::exp(double{logits[id]})),
                               probability(probabilities[id])});
    if (id == target) cells.emplace_back("<- target");
    other_exp -= std::exp(double{logits[id]});
    other_probability -= probabilities[id];
  }
  const auto add_total = [&](const std::string& label, double exp, double share) {
    Cells& cells = table.emplace_back(Cells{label});
    cells.resize(table[0].size() - 2);
    cells.insert(cells.end(), {number(exp), probability(share)});
  };
  if (ids.size() < logits.size()) {
    add_total(nn::with_commas(std::ssize(logits) - std::ssize(ids)) + " more",
              std::max(other_exp, 0.0), std::max(other_probability, 0.0));
  }
  add_total("sum", total, 1);
  page.table(table);
  page.say("The loss is small only if the target's probability is large:");
  page.table({{fmt::format("loss = -ln({:.4g}) = {}", probabilities[target], number(trace.loss))}});
}

std::string question_name(const Page& page, const Trace& trace, Index row) {
  return trace.objective == Objective::hierarchical_softmax ? fmt::format("node {}", row)
                                                            : page.word(row);
}

void questions(Page& page, const Trace& trace, Id target) {
  page.say(fmt::format(
      "{} A score is the dot product of the hidden values and a row of the output table. "
      "P(yes) = 1 / (1 + exp(-score)), and the loss is -ln of the right answer's probability.",
      trace.objective == Objective::negative_sampling
          ? "Negative sampling spares the softmax over all words. It asks of the target and of a "
            "few noise words, drawn at random: is this the real one?"
          : fmt::format("Hierarchical softmax hangs the words on a binary tree, and finds \"{}\" "
                        "by one yes or no at each node on the way down.",
                        page.word(target))));
  Table table{{"question", "answer"}};
  add_title(table[0], "row", trace.hidden.size(), few_columns);
  table[0].insert(table[0].end(), {"score", "P(yes)", "loss"});
  for (const auto& [row, answer, vector, score, probability, loss] : trace.questions) {
    Cells& cells =
        table.emplace_back(Cells{question_name(page, trace, row), answer ? "yes" : "no"});
    add_numbers(cells, vector.values(), few_columns);
    cells.insert(cells.end(), {number(score), number(probability), number(loss)});
  }
  page.table(table);
  page.table({{"loss = their sum = " + number(trace.loss)}});
}

// The rows of a weight that move, or a few of them.
std::vector<Index> moving_rows(const Trace& trace, const Trace::Weight& weight, Id target) {
  if (weight.by_column) {
    const auto ids = shown_words(trace, target);
    return {ids.begin(), ids.end()};
  }
  if (const auto* sparse = weight.gradient.sparse_rows())
    return {sparse->ids.begin(), sparse->ids.end()};
  std::vector<Index> rows;
  for (Index row = 0; row < weight.value.rows(); ++row) {
    const auto slopes = weight.gradient.row(row);
    if (weight.value.rows() <= few_columns || std::ranges::count(slopes, 0) < std::ssize(slopes))
      rows.push_back(row);
  }
  return rows;
}

// Reading a sparse gradient's `values` would spell out the whole table.
std::vector<float> row_of(const nn::Tensor& tensor, Index row, bool by_column) {
  if (by_column) return column(tensor, row);
  const auto* sparse = tensor.sparse_rows();
  const auto values =
      sparse ? sparse->values.row(std::ranges::find(sparse->ids, row) - sparse->ids.begin())
             : tensor.row(row);
  return {values.begin(), values.end()};
}

}  // namespace

void explain_forward(Page& page, const Trace& trace, const nn::Batch& example, Id target) {
  const bool is_known = trace.objective != Objective::other;
  for (const auto& step : std::span(trace.steps).first(trace.steps.size() - (is_known ? 1 : 0)))
    any_step(page, step);
  if (trace.objective == Objective::softmax) return softmax(page, trace, target);
  if (is_known) return questions(page, trace, target);
  page.say("The model's loss function compares that with the target:");
  Table table;
  if (!example.targets.empty()) add_rows(table, "target", example.targets[0]);
  if (example.weights) add_rows(table, "example's weight", example.weights);
  table.push_back({"loss", number(trace.loss)});
  page.table(table);
}

void explain_backward(Page& page, const Trace& trace, Id target) {
  const char* const meaning = "A gradient says how fast the loss grows when a number grows.";
  if (trace.objective == Objective::softmax) {
    page.say(fmt::format("{} For a logit it is just the prediction minus the target:", meaning));
    Table table{{"word", "prediction", "target", "error"}};
    for (const Id id : shown_words(trace, target)) {
      table.push_back({page.word(id), number(trace.steps.back().value.values()[id]),
                       id == target ? "1" : "0", number(trace.logit_gradient.values()[id])});
    }
    page.table(table);
  } else if (trace.objective != Objective::other) {
    page.say(fmt::format("{} For a score it is just the prediction minus the target:", meaning));
    Table table{{"question", "prediction", "target", "error"}};
    for (const auto& question : trace.questions) {
      table.push_back({question_name(page, trace, question.row), number(question.probability),
                       question.answer ? "1" : "0",
                       number(question.probability - (question.answer ? 1.0 : 0))});
    }
    page.table(table);
  }
  const bool is_known = trace.objective != Objective::other;
  const bool is_plain = is_known && (!trace.logits || trace.steps.back().kernel);
  const char* const part = trace.logits ? "column" : "row";
  page.say(is_plain
               ? fmt::format("The gradient of each output {0} is its error times the hidden "
                             "values. That of the hidden values is the sum of error times {0}, "
                             "over all of those {0}s:",
                             part)
               : fmt::format("{} The chain rule carries it back through each layer's output:",
                             is_known ? "" : meaning));
  Table table;
  for (auto step = trace.steps.rbegin() + (is_known ? 1 : 0); step != trace.steps.rend(); ++step) {
    if (step->gradient && step->type != "Dropout")
      add_rows(table, "gradient of " + step->name, step->gradient);
  }
  page.table(table);
  const auto picker = std::ranges::find_if(
      trace.steps, [](const Trace::Step& step) { return step.gradient && picks_rows(step); });
  if (picker == trace.steps.end()) return;
  page.say(fmt::format(
      "Each row that \"{}\" picked gets that layer's gradient{}, times the row's factor. The "
      "other rows had no part in the loss, and get none.",
      picker->name,
      picker->activation == "linear"
          ? ""
          : ", times the slope of " + picker->activation + " at the sum"));
}

void explain_update(Page& page, const Trace& trace, const models::Descent& descent, Id target) {
  for (const Trace::Weight& weight : trace.weights) {
    const Index width = weight.by_column ? weight.value.rows() : weight.value.columns();
    const Index most = width > few_columns ? 2 : few_columns;
    const bool is_wide = width > 2;
    Table table{{shortened(printable(weight.name), is_wide ? 17 : 30)}};
    for (const char* title : {"before", "gradient", "after"})
      add_title(table[0], title, width, most);
    const std::vector<Index> rows = moving_rows(trace, weight, target);
    const Index shown = weight.by_column ? small_vocabulary : most_rows;
    for (const Index row : std::span(rows).first(std::min(std::ssize(rows), shown))) {
      using enum Trace::Weight::Rows;
      Cells& cells = table.emplace_back(Cells{weight.rows == words   ? page.word(row)
                                              : weight.rows == nodes ? fmt::format("node {}", row)
                                              : weight.value.rank() > 1 ? fmt::format("row {}", row)
                                                                        : "all"});
      for (const auto& tensor : {weight.value, weight.gradient, descent.weights.at(weight.name)})
        add_numbers(cells, row_of(tensor, row, weight.by_column), most);
    }
    if (std::ssize(rows) > shown) table.push_back({"…"});
    page.table(table);
  }
  page.table({{fmt::format("loss of this example: {} before, {} after", number(trace.loss),
                           number(descent.loss))}});
}

}  // namespace cli
