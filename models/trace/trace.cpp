#include "models/trace/trace.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "nn/layers/sampled.hpp"
#include "nn/registry.hpp"

namespace models {
namespace {

// The id in each row, or nothing if the tensor is anything but one-hots of words and padding.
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

// The fused trainer's model is never compiled; its output is its loss.
nn::Variable loss_of(Training& training, const nn::Batch& example, const nn::Variable& output) {
  return training.graph() ? training.model().loss(example, {output}) : nn::mean(output);
}

Trace::Step describe(const nn::Model::Step& step, const nn::Variables& values, std::size_t at) {
  const auto& layer = step.symbol->layer;
  Trace::Step result{step.name, layer ? nn::layer_type(*layer) : "Input", values[at].value()};
  if (result.type != "Dense" && result.type != "Embedding") return result;
  const nn::Json settings = nn::layer_to_json(*layer);
  if (!settings.value("input_dim", nn::Json()).is_null()) return result;  // It takes ids.
  result.input = values[step.inputs[0]].value();
  result.kernel = layer->weights()[0].variable.value();
  if (layer->weights().size() > 1) result.bias = layer->weights()[1].variable.value();
  result.sum =
      nn::matmul(result.input, result.kernel, result.bias ? result.bias : nn::Variable()).value();
  result.activation = settings.value("activation", "linear");
  return result;
}

// The layer gives only the total, so each question is put to it alone.
std::vector<Trace::Question> split_questions(const nn::Questions& asked, const nn::Tensor& hidden,
                                             const nn::Tensor& table) {
  std::vector<Trace::Question> questions;
  for (Index i = 0; i < asked.rows.size(); ++i) {
    const auto row = static_cast<Id>(asked.rows.values()[i]);
    if (row < 0) continue;
    const float answer = asked.answers.values()[i];
    const nn::Tensor vector({1, table.columns()}, table.row(row));
    const nn::Variable score = nn::sum(hidden * nn::Variable(vector));
    const nn::Variable loss =
        nn::questions_loss(hidden, table, {nn::ids({row}, {1, 1}), {{1, 1}, {answer}}});
    questions.push_back({row, answer > 0, vector, score.value().item(),
                         nn::sigmoid(score).value().item(), loss.value().item()});
  }
  return questions;
}

void label_rows(Trace::Weight& weight, const Trace& trace, Index words) {
  using Rows = Trace::Weight::Rows;
  const auto& step = *std::ranges::find(trace.steps, weight.name.substr(0, weight.name.find('/')),
                                        &Trace::Step::name);
  if (&step == &trace.steps.back() && trace.objective != Objective::other) {
    weight.by_column = trace.objective == Objective::softmax && weight.value.columns() == words;
    if (weight.by_column || trace.objective == Objective::negative_sampling)
      weight.rows = Rows::words;
    if (trace.objective == Objective::hierarchical_softmax) weight.rows = Rows::nodes;
  } else if (step.kernel && step.input.entries() && weight.value.rank() == 2 &&
             weight.value.rows() % words == 0) {
    weight.rows = Rows::words;
  }
}

}  // namespace

nn::Dataset training_examples(const Training& training) {
  if (training.graph()) return training.graph()->training_data();
  const double share = 1 - *training.config().training.validation_split;
  const auto end = static_cast<Index>(static_cast<double>(training.corpus().size()) * share);
  // In small parts, because the fused trainer has set no memory aside for examples.
  const Task task = training.task();
  const Index length =
      std::max<Index>((1 << 16) / WindowGenerator(task.corpus, task.config).radius(), 16);
  return {nn::divide_up(end, length), [=](Index part, Index epoch) {
            return model_type(task.config.model.type)
                .examples(task, Range{0, end}.piece(part, length))
                .load(0, epoch);
          }};
}

nn::Batch first_examples(const Training& training, Index count) {
  const nn::Dataset data = training_examples(training);
  for (Index part = 0; part < data.parts; ++part) {
    const nn::Batch batch = data.load(part, 0);
    if (batch.size() > 0) return batch.slice(0, std::min(count, batch.size()));
  }
  return {nn::Tensor::zeros({0})};
}

WordExamples::WordExamples(const nn::Batch& batch, Objective objective, Index words)
    : size(batch.size()) {
  const bool target_is_input = objective != Objective::softmax && objective != Objective::other;
  if (objective != Objective::other)
    targets = nn::argmax(target_is_input ? batch.inputs.back() : batch.targets[0]);
  for (std::size_t i = 0; i + (target_is_input ? 1 : 0) < batch.inputs.size(); ++i)
    inputs.push_back(hot_ids(batch.inputs[i], words));
  if (std::ranges::any_of(inputs, &std::vector<Id>::empty)) inputs.clear();
}

std::span<const Id> WordExamples::input(std::size_t which, Index example) const {
  const Index width = std::ssize(inputs[which]) / size;
  return std::span(inputs[which]).subspan(example * width, width);
}

std::vector<Id> WordExamples::input_words(Index example) const {
  std::vector<Id> ids;
  for (std::size_t which = 0; which < inputs.size(); ++which) {
    std::ranges::copy_if(input(which, example), std::back_inserter(ids),
                         [](Id id) { return id >= 0; });
  }
  return ids;
}

Trace::Trace(Training& training, const nn::Batch& example) {
  const nn::Model& model = training.model();
  const Index words = training.task().words();
  const nn::CallOptions options{.random = nn::Random(training.config().training.seed)};
  const nn::Variables values = model.trace(example.inputs, options);
  const nn::Variable total = loss_of(training, example, values.back());
  loss = total.value().item();
  for (const auto& step : model.steps()) steps.push_back(describe(step, values, steps.size()));
  const nn::Model::Step& last = model.steps().back();
  hidden = values[last.inputs.at(0)].value();

  // A known objective is claimed only if it accounts for the loss, which a user's type may change.
  const auto accounts = [&](double sum) { return std::abs(sum - loss) <= 1e-4 * (1 + loss); };
  const nn::Variable scores = values.back().logits(nn::Variable::Squash::softmax);
  if (scores && scores.shape() == nn::Shape{1, words} && example.targets.size() == 1 &&
      hot_ids(example.targets[0], words).size() == 1 &&
      accounts(nn::softmax_cross_entropy(scores, example.targets[0]).value().item())) {
    objective = Objective::softmax;
    logits = scores.value();
    logit_gradient = nn::gradients(total, {scores})[0];
  } else if (const std::string& type = steps.back().type;
             (type == "NegativeSampling" || type == "HierarchicalSoftmax") &&
             last.inputs[1] + 1 == example.inputs.size() &&
             example.inputs.back().columns() == words && accounts(values.back().value().item())) {
    auto& layer = dynamic_cast<nn::SampledLayer&>(*last.symbol->layer);
    objective =
        type == "NegativeSampling" ? Objective::negative_sampling : Objective::hierarchical_softmax;
    questions = split_questions(
        layer.ask(nn::argmax(example.inputs.back()), options.random->fork(values.size() - 1)),
        hidden, layer.weights()[0].variable.value());
  }

  nn::Variables sources;
  std::vector<nn::Tensor*> results;
  for (const auto& [name, variable] : model.weights()) {
    if (!variable.is_tracked()) continue;
    label_rows(weights.emplace_back(Weight{name, variable.value(), {}}), *this, words);
    sources.push_back(variable);
  }
  results.reserve(weights.size() + values.size());
  for (Weight& weight : weights) results.push_back(&weight.gradient);
  for (std::size_t i = 0; i < values.size(); ++i) {
    // Losses start from the logits, so the gradient passes the probabilities by.
    const bool is_passed_by =
        i + 1 == values.size() && (scores || values[i].logits(nn::Variable::Squash::sigmoid));
    if (!values[i].is_tracked() || is_passed_by) continue;
    sources.push_back(values[i]);
    results.push_back(&steps[i].gradient);
  }
  const auto slopes = nn::gradients(total, sources);
  for (std::size_t i = 0; i < slopes.size(); ++i) *results[i] = slopes[i];
}

Descent::Descent(Training& training, const nn::Batch& example, double rate) {
  const nn::Model& model = training.model();
  const nn::CallOptions options{.random = nn::Random(training.config().training.seed)};
  const auto measure = [&] {
    return loss_of(training, example, model.call(example.inputs, options)[0]);
  };
  const auto kept = model.get_weights();
  nn::SGD({.learning_rate = rate})->minimize(measure(), model.trainable_weights());
  weights = model.get_weights();
  loss = measure().value().item();
  model.set_weights(kept);
}

}  // namespace models
