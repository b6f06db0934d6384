// One example backward, and the update that follows.
#include <algorithm>

#include "apps/explain/page.hpp"

namespace cli {
namespace {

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

void explain_backward(Page& page, const Trace& trace, Id target) {
  const char* const meaning = "A gradient says how fast the loss grows when a number grows.";
  if (trace.objective == Objective::softmax) {
    page.say(fmt::format("{} For a logit it is just the prediction minus the target:", meaning));
    Table table{{page.target_kind(), "prediction", "target", "error"}};
    for (const Id id : shown_words(trace, target)) {
      table.push_back({page.target(id), number(trace.steps.back().value.values()[id]),
                       id == target ? "1" : "0", number(trace.logit_gradient.values()[id])});
    }
    page.table(table);
  } else if (trace.objective != Objective::other) {
    page.say(fmt::format("{} For a score it is just the prediction minus the target:", meaning));
    Table table{{"sample", "prediction", "target", "error"}};
    for (const auto& sample : trace.samples) {
      table.push_back({sample_name(page, trace, sample.row), number(sample.probability),
                       sample.label ? "1" : "0",
                       number(sample.probability - (sample.label ? 1.0 : 0))});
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
    Table table{{""}};
    for (const char* title : {"before", "gradient", "after"})
      add_title(table[0], title, width, most);
    const std::vector<Index> rows = moving_rows(trace, weight, target);
    const Index shown = weight.by_column ? small_vocabulary : most_rows;
    for (const Index row : std::span(rows).first(std::min(std::ssize(rows), shown))) {
      using enum Trace::Weight::Rows;
      Cells& cells = table.emplace_back(Cells{weight.by_column ? page.target(static_cast<Id>(row))
                                              : weight.rows == words ? page.word(row)
                                              : weight.rows == nodes ? fmt::format("node {}", row)
                                              : weight.value.rank() > 1 ? fmt::format("row {}", row)
                                                                        : "all"});
      for (const auto& tensor : {weight.value, weight.gradient, descent.weights.at(weight.name)})
        add_numbers(cells, row_of(tensor, row, weight.by_column), most);
    }
    if (std::ssize(rows) > shown) table.push_back({"…"});
    page.table(table, "lr", weight.name);
  }
  page.table({{fmt::format("loss of this example: {} before, {} after", number(trace.loss),
                           number(descent.loss))}});
}

}  // namespace cli
