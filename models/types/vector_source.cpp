#include "models/types/vector_source.hpp"

#include "models/types/registry.hpp"
#include "models/types/word_examples.hpp"
#include "nn/train/model.hpp"

namespace models {
namespace {

nn::Tensor input_rows(const Task& task, const Network& network) {
  return task.corpus.bags().sums(network.input_table.weight.value());
}

nn::Tensor output_rows(const Network& network) {
  const Table& table = network.output_table;
  return table.by_column ? nn::transpose(table.weight).value() : table.weight.value();
}

// The hidden values for each word when it is all that the network sees.
nn::Tensor hidden_rows(const Task& task, const Network& network) {
  const nn::Model hidden(network.inputs, network.hidden);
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
nn::Tensor running_average(const Task& task, const Network& network) {
  const nn::Model hidden(network.inputs, network.hidden);
  nn::Tensor result = hidden_rows(task, network);
  const auto averages = result.edit();
  std::vector<bool> seen(task.words());
  const auto data = task_examples(task, {0, task.corpus.size()});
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

void mark_trained(const Task& task, const Network& network, const nn::Batch& batch,
                  std::vector<bool>& trained) {
  const WordExamples examples(batch, network.loss.objective, task.words());
  if (examples.size == 0) return;
  // Examples that are not made of words do not tell.
  if (examples.inputs.empty()) return trained.assign(trained.size(), true);
  const auto mark = [&](const std::vector<Id>& ids) {
    for (const Id id : ids) {
      if (id >= 0) trained[id] = true;
    }
  };
  const VectorSource source = *task.config.model.vectors;
  if (source == VectorSource::output)
    return mark(examples.targets.empty() ? examples.inputs.back() : examples.targets);
  mark(examples.inputs[0]);
  if (source == VectorSource::hidden || source == VectorSource::running_average)
    std::ranges::for_each(examples.inputs, mark);
}

void mark_derived(const Task& task, const Network& network, std::vector<bool>& trained) {
  if (task.config.model.vectors != VectorSource::running_average) return;
  const nn::Dataset data = task_examples(task, {0, task.corpus.size()});
  for (Index part = 0; part < data.parts; ++part) {
    const WordExamples examples(data.load(part, 0), network.loss.objective, task.words());
    for (Index i = 0; i < std::ssize(examples.targets); ++i) {
      for (const Id id : examples.input_words(i)) {
        if (trained[id]) trained[examples.targets[i]] = true;
      }
    }
  }
}

void check_vector_source(const Task& task, const Network& network) {
  using enum VectorSource;
  const VectorSource source = *task.config.model.vectors;
  if ((source == hidden || source == running_average) && !(network.hidden && network.hidden->layer))
    throw nn::Error("this model has no hidden layer: choose other model.vectors");
  if (source == input && !network.input_table.weight.is_tracked() &&
      !task.config.training.start_from)
    throw nn::Error("the layer with the word vectors is not trainable, so they would stay random");
  if (source != output && source != sum) return;
  const Table& table = network.output_table;
  if (!table.weight) throw nn::Error("this model has no output table: choose other model.vectors");
  const Index input_width = network.input_table.weight.shape()[1];
  const Index output_width = table.weight.shape()[table.by_column ? 0 : 1];
  if (source == sum && input_width != output_width) {
    throw nn::Error("model.vectors cannot be the sum of rows of {} and of {} values", input_width,
                    output_width);
  }
}

WordTables WordTables::of(const Network& network, const Bags& bags, VectorSource source) {
  const nn::Variable& input = network.input_table.weight;
  const Index width = input.shape()[1];
  if (source != VectorSource::sum) return {bags, input.edit().data(), width};
  const Table& output = network.output_table;
  return {bags,
          input.edit().data(),
          width,
          output.weight.value().values().data(),
          output.by_column ? 1 : width,
          output.by_column ? bags.words() : 1};
}

void WordTables::get_vector(Id word, std::span<float> out) const {
  const nn::Entries& all = bags.of_words();
  for (Index i = all.starts[word]; i < all.starts[word + 1]; ++i) {
    const float* const row = input + all.columns[i] * input_step;
    for (std::size_t d = 0; d < out.size(); ++d)
      out[d] = all.weights[i] * row[d] + (i == all.starts[word] ? 0 : out[d]);
  }
  for (Index d = 0; output != nullptr && d < std::ssize(out); ++d)
    out[d] += output[word * output_step + d * output_value_step];
}

void WordTables::set_vector(Id word, std::span<const float> vector) const {
  const nn::Entries& all = bags.of_words();
  float* const own = input + word * input_step;
  for (Index d = 0; d < std::ssize(vector); ++d) {
    float rest = vector[d];
    if (output != nullptr) rest -= output[word * output_step + d * output_value_step];
    for (Index i = all.starts[word] + 1; i < all.starts[word + 1]; ++i)
      rest -= all.weights[i] * input[all.columns[i] * input_step + d];
    own[d] = rest / all.weights[all.starts[word]];
  }
}

nn::Tensor network_vectors(const Task& task, const Network& network) {
  switch (*task.config.model.vectors) {
    case VectorSource::output:
      return output_rows(network);
    case VectorSource::sum:
      return (input_rows(task, network) + output_rows(network)).value();
    case VectorSource::hidden:
      return hidden_rows(task, network);
    case VectorSource::running_average:
      return running_average(task, network);
    default:
      return input_rows(task, network);
  }
}

}  // namespace models
