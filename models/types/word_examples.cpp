#include "models/types/word_examples.hpp"

namespace models {

std::vector<Id> hot_ids(const nn::Tensor& tensor, Index words) {
  const nn::Entries* entries = tensor.entries();
  if (!entries || tensor.columns() != words) return {};
  std::vector<Id> ids(tensor.rows(), -1);
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const Index at = entries->starts[row];
    if (entries->starts[row + 1] == at) continue;
    if (entries->starts[row + 1] > at + 1 || entries->weights[at] != 1) return {};
    ids[row] = entries->columns[at];
  }
  return ids;
}

WordExamples::WordExamples(const nn::Batch& batch, Objective objective, Index words)
    : size(batch.size()), words_(words) {
  const bool target_is_input = objective != Objective::softmax && objective != Objective::other;
  if (objective != Objective::other)
    targets = nn::argmax(target_is_input ? batch.inputs.back() : batch.targets[0]);
  for (std::size_t i = 0; i + (target_is_input ? 1 : 0) < batch.inputs.size(); ++i)
    inputs.push_back(hot_ids(batch.inputs[i], words));
  if (std::ranges::any_of(inputs, &std::vector<Id>::empty)) inputs.clear();
  const nn::Tensor& first = batch.inputs[0];
  if (inputs.empty() && objective == Objective::softmax && first.rank() == 2 && first.entries() &&
      first.columns() >= words)
    bags = first;
}

std::span<const Id> WordExamples::input(std::size_t which, Index example) const {
  const Index width = std::ssize(inputs[which]) / size;
  return std::span(inputs[which]).subspan(example * width, width);
}

std::vector<Id> WordExamples::input_words(Index example) const {
  std::vector<Id> ids;
  if (const nn::Entries* terms = bags ? bags.entries() : nullptr) {
    std::copy_if(terms->columns.begin() + terms->starts[example],
                 terms->columns.begin() + terms->starts[example + 1], std::back_inserter(ids),
                 [&](Id term) { return term < words_; });
  }
  for (std::size_t which = 0; which < inputs.size(); ++which) {
    std::ranges::copy_if(input(which, example), std::back_inserter(ids),
                         [](Id id) { return id >= 0; });
  }
  return ids;
}

}  // namespace models
