#include "models/trace/trace.hpp"

#include <nlohmann/json.hpp>

#include "nn/graph/registry.hpp"
#include "nn/layers/sampled.hpp"

namespace models {
namespace {

Trace::Step describe(const nn::Model::Step& step, const nn::Variables& values, std::size_t at,
                     const Network& network) {
  const auto& layer = step.symbol->layer;
  Trace::Step result{step.name, layer ? nn::layer_type(*layer) : "Input", values[at].value()};
  if (result.type != "Dense" && result.type != "Embedding") return result;
  const nn::Json settings = nn::layer_to_json(*layer);
  if (!settings.value("input_dim", nn::Json()).is_null()) return result;  // It takes ids.
  result.input = values[step.inputs[0]].value();
  result.kernel = layer->weights()[0].variable.value();
  const Table* table = network.table_of(layer->weights()[0].variable);
  result.has_word_rows = table != nullptr && !table->by_column;
  if (layer->weights().size() > 1) result.bias = layer->weights()[1].variable.value();
  result.sum =
      nn::matmul(result.input, result.kernel, result.bias ? result.bias : nn::Variable()).value();
  result.activation = settings.value("activation", "linear");
  return result;
}

// The layer gives only the total, so each sample is scored alone.
std::vector<Trace::Sample> split_samples(const nn::Samples& given, const nn::Tensor& hidden,
                                         const nn::Tensor& table) {
  std::vector<Trace::Sample> samples;
  for (Index i = 0; i < given.rows.size(); ++i) {
    const auto row = static_cast<Id>(given.rows.values()[i]);
    if (row < 0) continue;
    const float label = given.labels.values()[i];
    const nn::Tensor vector({1, table.columns()}, table.row(row));
    const nn::Variable score = nn::sum(hidden * nn::Variable(vector));
    const nn::Variable loss =
        nn::samples_loss(hidden, table, {nn::ids({row}, {1, 1}), {{1, 1}, {label}}});
    samples.push_back({row, label > 0, vector, score.value().item(),
                       nn::sigmoid(score).value().item(), loss.value().item()});
  }
  return samples;
}

Trace::Weight describe(const std::string& name, const nn::Variable& weight,
                       const Network& network) {
  using enum Trace::Weight::Rows;
  const Table* table = network.table_of(weight);
  if (table == nullptr) return {name, weight.value(), {}};
  return {name,
          weight.value(),
          {},
          table->rows == Table::Rows::nodes ? nodes : words,
          table->by_column};
}

// The declared one, unless the example is more than a word to predict.
Objective objective_of(const Inspection& inspection, const nn::Batch& example) {
  const nn::Tensor& target = example.targets.empty() ? example.inputs.back() : example.targets[0];
  const bool is_word =
      !example.weights && hot_ids(target, inspection.task.corpus.targets().size()).size() == 1;
  return is_word ? inspection.network.loss.objective : Objective::other;
}

}  // namespace

nn::Batch Inspection::first_examples(Index count) const {
  for (Index part = 0; part < examples.parts; ++part) {
    const nn::Batch batch = examples.load(part, 0);
    if (batch.size() > 0) return batch.slice(0, std::min(count, batch.size()));
  }
  return {nn::Tensor::zeros({0})};
}

std::vector<Trace::Step> describe_steps(const Inspection& inspection, const nn::Variables& values) {
  std::vector<Trace::Step> steps;
  for (const auto& step : inspection.model.steps())
    steps.push_back(describe(step, values, steps.size(), inspection.network));
  return steps;
}

Trace::Trace(const Inspection& inspection, const nn::Batch& example)
    : objective(objective_of(inspection, example)) {
  const nn::Model& model = inspection.model;
  const nn::CallOptions options{.random = nn::Random(inspection.task.config.training.seed)};
  const nn::Variables values = model.trace(example.inputs, options);
  const nn::Variable total = model.loss(example, {values.back()});
  loss = total.value().item();
  const bool takes_words = WordExamples(example, objective, inspection.task.words()).has_words();
  steps = describe_steps(inspection, values);
  for (Step& step : steps) step.has_word_columns = takes_words && step.value.entries();
  const nn::Model::Step& last = model.steps().back();
  hidden = values[last.inputs.at(0)].value();

  const nn::Variable scores = values.back().logits(nn::Variable::Activation::softmax);
  if (objective == Objective::softmax) {
    logits = scores.value();
    logit_gradient = nn::gradients(total, {scores})[0];
  } else if (objective != Objective::other) {
    auto& layer = dynamic_cast<nn::SampledLayer&>(*last.symbol->layer);
    samples = split_samples(layer.samples_for(nn::argmax(example.inputs.back()),
                                              options.random->fork(values.size() - 1)),
                            hidden, inspection.network.output_table.weight.value());
  }

  nn::Variables sources;
  std::vector<nn::Tensor*> results;
  for (const auto& [name, variable] : model.weights()) {
    if (!variable.is_tracked()) continue;
    weights.push_back(describe(name, variable, inspection.network));
    sources.push_back(variable);
  }
  results.reserve(weights.size() + values.size());
  for (Weight& weight : weights) results.push_back(&weight.gradient);
  for (std::size_t i = 0; i < values.size(); ++i) {
    // Losses start from the logits, so the gradient passes the probabilities by.
    const bool is_passed_by =
        i + 1 == values.size() && (scores || values[i].logits(nn::Variable::Activation::sigmoid));
    if (!values[i].is_tracked() || is_passed_by) continue;
    sources.push_back(values[i]);
    results.push_back(&steps[i].gradient);
  }
  const auto slopes = nn::gradients(total, sources);
  for (std::size_t i = 0; i < slopes.size(); ++i) *results[i] = slopes[i];
}

Descent::Descent(const Inspection& inspection, const nn::Batch& example, double rate) {
  const nn::Model& model = inspection.model;
  const nn::CallOptions options{.random = nn::Random(inspection.task.config.training.seed)};
  const auto measure = [&] { return model.loss(example, model.call(example.inputs, options)); };
  const auto kept = model.get_weights();
  nn::SGD({.learning_rate = rate})->minimize(measure(), model.trainable_weights());
  weights = model.get_weights();
  loss = measure().value().item();
  model.set_weights(kept);
}

}  // namespace models
