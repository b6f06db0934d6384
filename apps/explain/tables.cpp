#include "apps/explain/tables.hpp"

#include <algorithm>

namespace cli {

using models::Objective;
using models::Trace;
using nn::Id;
using nn::Index;

Cells labelled(const std::string& label, std::span<const float> values) {
  Cells cells{label};
  add_numbers(cells, values, most_columns);
  return cells;
}

void add_rows(Table& table, const std::string& label, const nn::Tensor& tensor) {
  for (Index row = 0; row < std::min(tensor.rows(), most_rows); ++row)
    table.push_back(labelled(row == 0 ? label : "", tensor.row(row)));
  if (tensor.rows() > most_rows) table.push_back({"", "…"});
}

std::vector<float> column(const nn::Tensor& matrix, Index which) {
  std::vector<float> values(matrix.rows());
  for (Index row = 0; row < matrix.rows(); ++row) values[row] = matrix.row(row)[which];
  return values;
}

std::vector<Id> shown_words(const Trace& trace, Id target) {
  const auto logits = trace.logits.values();
  std::vector<Id> ids = nn::in_order<Id>(std::ssize(logits));
  if (std::ssize(ids) <= small_vocabulary) return ids;
  return nn::top_ids(ids, 8, [&](Id id) { return id == target ? INFINITY : logits[id]; });
}

bool picks_rows(const Trace::Step& step) {
  return step.kernel && step.input.entries() && step.input.rows() == 1;
}

std::string sample_name(const Page& page, const Trace& trace, Index row) {
  return trace.objective == Objective::hierarchical_softmax ? fmt::format("node {}", row)
                                                            : page.word(row);
}

}  // namespace cli
