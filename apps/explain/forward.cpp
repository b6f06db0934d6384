// One example forward, as tables that a calculator can check.
#include <algorithm>
#include <cmath>

#include "apps/explain/page.hpp"

namespace cli {
namespace {

std::string row_name(const Page& page, Index row, bool is_word) {
  return is_word ? page.word(row) : std::to_string(row);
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
    table.push_back(labelled(
        fmt::format("{:.4g} x row {}", entries.weights[i], row_name(page, row, step.has_word_rows)),
        step.kernel.row(row)));
  }
  if (std::ssize(entries.columns) > most_rows) table.push_back({"…"});
  if (step.bias) table.push_back(labelled("+ bias", step.bias.values()));
  if (step.activation != "linear") table.push_back(labelled("= sum", step.sum.values()));
  table.push_back(labelled(step.activation == "linear"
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
  if (step.type == "Bags")
    return page.say(
        "Bags replaces each word by its bag: the word's own row, and the rows of its n-grams.");
  if (const nn::Entries* entries = step.value.entries()) {
    Cells terms;
    for (Index i = 0; i < std::min(std::ssize(entries->columns), most_rows); ++i) {
      terms.push_back(fmt::format("{:.4g} at {}", entries->weights[i],
                                  row_name(page, entries->columns[i], step.has_word_columns)));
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
      output.kernel
          ? fmt::format("Every {} has a column in the layer \"{}\". Its logit is the "
                        "dot product of the hidden values and that column{}.",
                        page.target_kind(), output.name, output.bias ? ", plus a bias" : "")
          : fmt::format("Those values are a score for every {}, its logit.", page.target_kind())));
  Table table{{page.target_kind()}};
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
    Cells& cells = table.emplace_back(Cells{page.target(id)});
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

void samples(Page& page, const Trace& trace, Id target) {
  page.say(fmt::format(
      "{} A score is the dot product of the hidden values and a row of the output table. "
      "P(yes) = 1 / (1 + exp(-score)), and the loss is -ln of the right answer's probability.",
      trace.objective == Objective::negative_sampling
          ? "Negative sampling spares the softmax over all words. It asks of the target and of a "
            "few noise words, drawn at random: is this the real one?"
          : fmt::format("Hierarchical softmax hangs the words on a binary tree, and finds \"{}\" "
                        "by one yes or no at each node on the way down.",
                        page.word(target))));
  Table table{{"sample", "answer"}};
  add_title(table[0], "row", trace.hidden.size(), few_columns);
  table[0].insert(table[0].end(), {"score", "P(yes)", "loss"});
  for (const auto& [row, answer, vector, score, probability, loss] : trace.samples) {
    Cells& cells = table.emplace_back(Cells{sample_name(page, trace, row), answer ? "yes" : "no"});
    add_numbers(cells, vector.values(), few_columns);
    cells.insert(cells.end(), {number(score), number(probability), number(loss)});
  }
  page.table(table);
  page.table({{"loss = their sum = " + number(trace.loss)}});
}

}  // namespace

void explain_forward(Page& page, const Trace& trace, const nn::Batch& example, Id target) {
  const bool is_known = trace.objective != Objective::other;
  for (const auto& step : std::span(trace.steps).first(trace.steps.size() - (is_known ? 1 : 0)))
    any_step(page, step);
  if (trace.objective == Objective::softmax) return softmax(page, trace, target);
  if (is_known) return samples(page, trace, target);
  page.say("The model's loss function compares that with the target:");
  Table table;
  if (!example.targets.empty()) add_rows(table, "target", example.targets[0]);
  if (example.weights) add_rows(table, "example's weight", example.weights);
  table.push_back({"loss", number(trace.loss)});
  page.table(table);
}

}  // namespace cli
