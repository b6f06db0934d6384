#include "apps/explain/page.hpp"

#include <sstream>

namespace cli {

void Page::heading(std::string_view title) {
  text_ += fmt::format("\n\n{}\n{}\n", title, std::string(title.size(), '='));
}

void Page::say(std::string_view words) {
  std::istringstream stream(printable(words));
  int used = width;
  for (std::string next; stream >> next;) {
    const int length = display_width(next);
    const bool fits = used + 1 + length <= width - 4;
    text_ += (fits ? " " : "\n") + shortened(next, width);
    used = fits ? used + 1 + length : length;
  }
  text_ += '\n';
}

void Page::table(const Table& rows, std::string_view alignment, const std::string& caption) {
  std::istringstream lines((caption.empty() ? "" : printable(caption) + "\n") +
                           aligned(rows, alignment));
  text_ += '\n';
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(' ') + 1);
    if (display_width(line) > width - 2) {  // Cut at a space, since half a number would mislead.
      line = shortened(line, width - 3);
      line = line.substr(0, line.rfind(' ')) + " …";
    }
    text_ += "  " + line + '\n';
  }
}

std::string Page::word(nn::Index row) const {
  const nn::Index block = row / corpus_.bags().rows();
  const std::string text = printable(corpus_.bags().row_name(row % corpus_.bags().rows()));
  return block == 0 ? shortened(text, corpus_.bags().terms.pairs().empty() ? 13 : 22)
                    : fmt::format("{}#{}", shortened(text, 11), block + 1);
}

std::string Page::words(std::span<const nn::Id> ids) const {
  Cells all;
  for (const nn::Id id : ids) all.push_back(word(id));
  return shortened(nn::join(all, " "), 70);
}

std::string number(double value) {
  if (std::abs(value) >= 10'000) return fmt::format("{:.3e}", value);
  return fmt::format("{:.4f}", std::abs(value) < 0.00005 ? 0 : value);
}

void add_numbers(Cells& cells, std::span<const float> values, nn::Index most) {
  for (const float value : values.first(std::min(most, std::ssize(values))))
    cells.push_back(number(value));
  if (std::ssize(values) > most) cells.emplace_back("…");
}

void add_title(Cells& cells, const std::string& title, nn::Index values, nn::Index most) {
  cells.push_back(title);
  cells.resize(cells.size() + std::min(values, most + 1) - 1);
}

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
