#include "models/training/word_tables.hpp"

#include <algorithm>
#include <numeric>

namespace models {
namespace {

nn::Tensor input_rows(const Task& task, const nn::Model& model) {
  const InputTable table(model, task.words());
  if (table.weight.shape()[0] == task.words()) return table.weight.value();
  return nn::slice(table.weight, 0, 0, task.words()).value();
}

nn::Tensor output_rows(const nn::Model& model) {
  const auto& weight = model.get_layer("output")->weights().at(0);
  return weight.name == "kernel" ? nn::transpose(weight.variable).value() : weight.variable.value();
}

// The hidden values for each word when it is all that the network sees.
nn::Tensor hidden_rows(const Task& task, const nn::Model& model) {
  const nn::Model hidden = hidden_model(model);
  nn::Tensors inputs;
  for (const nn::Symbol& input : hidden.inputs()) {
    nn::Shape shape = input->shape;
    shape[0] = task.words();
    std::vector<Id> ids(nn::Tensor::zeros(shape).rows());
    for (Index i = 0; i < std::ssize(ids); ++i)
      ids[i] = static_cast<Id>(i / (std::ssize(ids) / task.words()));
    inputs.push_back(nn::one_hot(ids, task.words()).reshaped(shape));
  }
  return hidden.predict(inputs);
}

// A word starts at the hidden values of the first example whose target it is, and each later one
// moves it a tenth of the way. A word that is never a target keeps its own hidden values.
nn::Tensor running_average(const Task& task, const nn::Model& model) {
  const nn::Model hidden = hidden_model(model);
  nn::Tensor result = hidden_rows(task, model);
  const auto averages = result.edit();
  std::vector<bool> seen(task.words());
  const auto data = model_type(task.config.model.type).examples(task, {0, task.corpus.size()});
  data.for_each_batch(1024, 0, std::nullopt, [&](const nn::Batch& batch) {
    const nn::NoGradients pause;
    const nn::Tensor values = hidden.call(batch.inputs)[0].value();
    const auto targets = nn::argmax(batch.targets.empty() ? batch.inputs.back() : batch.targets[0]);
    for (Index i = 0; i < std::ssize(targets); ++i) {
      const float pull = seen[targets[i]] ? 0.1F : 1;
      seen[targets[i]] = true;
      float* average = &averages[targets[i] * values.columns()];
      for (const float value : values.row(i)) {
        *average = (1 - pull) * *average + pull * value;
        ++average;
      }
    }
    return true;
  });
  return result;
}

}  // namespace

InputTable::InputTable(const nn::Model& model, Index words) {
  for (const auto& [name, variable] : model.weights()) {
    if (variable.shape().size() != 2 || variable.shape()[0] % words != 0 ||
        name.starts_with("output/"))
      continue;
    weight = variable;
    width = variable.shape()[1];

    return;
  }
  throw nn::Error(
      "the model has no word vectors: model.layers needs a Dense or an Embedding on its one-hots");
}

nn::Model hidden_model(const nn::Model& model) {
  const auto output = std::ranges::find(model.steps(), "output", &nn::Model::Step::name);
  if (output == model.steps().end() || output->symbol->inputs[0]->layer == nullptr) {
    throw nn::Error(
        "this model has no hidden layer before a layer named \"output\": choose other "
        "model.vectors");
  }
  return {model.inputs(), output->symbol->inputs[0]};
}

nn::Tensor word_vectors(const Task& task, const nn::Model& model) {
  switch (*task.config.model.vectors) {
    case VectorSource::output:
      return output_rows(model);
    case VectorSource::sum: {
      const nn::Tensor input = input_rows(task, model);
      const nn::Tensor output = output_rows(model);
      if (input.shape() != output.shape()) {
        throw nn::Error("model.vectors cannot be the sum of rows of {} and of {} values",
                        input.columns(), output.columns());
      }
      return (input + output).value();
    }
    case VectorSource::hidden:
      return hidden_rows(task, model);
    case VectorSource::running_average:
      return running_average(task, model);
    default:
      return input_rows(task, model);
  }
}

std::vector<Index> frequent_words(const Vocabulary& vocabulary, Index count) {
  std::vector<Index> ids(vocabulary.size());
  std::iota(ids.begin(), ids.end(), 0);
  const auto end = ids.begin() + std::min(count, vocabulary.size());
  std::ranges::partial_sort(ids, end, {}, [counts = vocabulary.counts()](Index id) {
    return std::pair(-counts[id], id);
  });
  return {ids.begin(), end};
}

}  // namespace models
