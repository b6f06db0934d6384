#include "models/training/graph_engine.hpp"

#include "models/training/word_tables.hpp"

namespace models {
namespace {

nn::Dataset examples(const Task& task, Range range) {
  return model_type(task.config.model.type).examples(task, range);
}

Index count(const nn::Dataset& data) {
  Index total = 0;
  for (Index part = 0; part < data.parts; ++part) total += data.load(part, 0).size();
  return total;
}

std::shared_ptr<nn::Optimizer> make_optimizer(const TrainingConfig& config) {
  switch (*config.optimizer) {
    case OptimizerKind::sgd:
      return nn::SGD({.momentum = *config.momentum});
    case OptimizerKind::adagrad:
      return nn::Adagrad();
    default:
      return nn::Adam({.lazy = config.optimizer == OptimizerKind::lazy_adam});
  }
}

// A loss can run away for a long time before it overflows. It may recover from a spike, but must
// not end far above where it began.
nn::Callback runaway_guard(Index epochs) {
  const auto first = std::make_shared<double>(NAN);
  const auto check = [first](double loss, double factor) {
    if (std::isnan(*first)) *first = loss;
    if (loss > factor * std::max(*first, 1.0))
      throw nn::Diverged("the loss rose from {:.3g} to {:.3g}", *first, loss);
  };
  return {.on_batch_end = [=](nn::Model&, nn::Progress& progress) { check(progress.loss(), 100); },
          .on_epoch_end =
              [=](nn::Model&, nn::Progress& progress) {
                if (progress.epoch == epochs) check(progress.history["loss"].back(), 3);
              }};
}

}  // namespace

GraphEngine::GraphEngine(const Task& task, nn::Model& model, const nn::Loss& loss,
                         Index frozen_words)
    : task_(task),
      model_(model),

      training_(examples(task, {0, task.corpus.size()})),
      training_examples_(count(training_)) {
  if (training_examples_ == 0) {
    throw nn::Error(
        "the corpus gives a {} model no examples: its sentences are too short, or "
        "training.subsample too low",
        task.config.model.type);
  }
  const TrainingConfig& config = task.config.training;
  if (config.validation_split > 0) hold_out(*config.validation_split);

  const auto optimizer = make_optimizer(config);
  const Index steps = *config.epochs * nn::divide_up(training_examples_, *config.batch_size);
  optimizer->learning_rate = nn::PolynomialDecay(
      *config.learning_rate, steps, config.final_learning_rate.value_or(*config.learning_rate));
  optimizer->clipping.global_norm = *config.clip_norm;
  optimizer->weight_decay = *config.weight_decay;
  optimizer->freeze_rows(InputTable(model, task.words()).weight, frozen_words);
  nn::CompileOptions options;
  if (task.config.model.output == Output::softmax) options.metrics = {"accuracy"};
  model_.compile(optimizer, loss, options);
}

// Cuts the corpus where the wanted number of examples lie before, found by halving.
void GraphEngine::hold_out(double share) {
  const Index total = training_examples_;
  const auto wanted = static_cast<Index>(static_cast<double>(total) * (1 - share));
  Range doubt{0, task_.corpus.size()};
  training_examples_ = 0;
  while (doubt.size() > 1) {
    const Index middle = doubt.first + doubt.size() / 2;
    const Index more = count(examples(task_, {doubt.first, middle}));
    const bool fits = training_examples_ + more <= wanted;
    if (fits) training_examples_ += more;
    (fits ? doubt.first : doubt.last) = middle;
  }
  validation_examples_ = total - training_examples_;
  if (training_examples_ == 0 || validation_examples_ == 0) {
    throw nn::Error("a training.validation_split of {} leaves one side of the {} examples empty",
                    share, total);
  }
  training_ = examples(task_, {0, doubt.first});
  validation_ = examples(task_, {doubt.first, task_.corpus.size()});
}

nn::Progress GraphEngine::train(nn::Progress progress, const Hooks& hooks) {
  const TrainingConfig& config = task_.config.training;
  const nn::Callback relay{
      .on_batch_end = [&](nn::Model&, nn::Progress& now) { hooks.after_step(now); },
      .on_epoch_end = [&](nn::Model&, nn::Progress& now) { hooks.after_epoch(now); },
      .on_train_end = [&](nn::Model&, nn::Progress& now) { progress = now; }};
  model_.fit(training_, {.epochs = *config.epochs,
                         .batch_size = *config.batch_size,
                         .shuffle = config.shuffle,
                         .validation_data = validation_,
                         .callbacks = {runaway_guard(*config.epochs), relay},
                         .resume = progress});
  return progress;
}

double GraphEngine::share_of_epoch(const nn::Progress& progress) const {
  return std::min(static_cast<double>(progress.examples) / static_cast<double>(training_examples_),
                  1.0);
}

double GraphEngine::estimated_seconds() const {
  constexpr double operations_per_second = 5e10;  // Of one core, in matrix products.
  const TrainingConfig& config = task_.config.training;
  const auto parameters = static_cast<double>(model_.count_params());
  const auto table = static_cast<double>(InputTable(model_, task_.words()).weight.value().size());
  // Six for each weight in the products; the softmax and the optimizer as their equal in time.
  const double per_example = 6 * (parameters - table) + 100.0 * static_cast<double>(task_.words()) +
                             100 * parameters / static_cast<double>(*config.batch_size);
  return per_example * static_cast<double>(training_examples_) *
         static_cast<double>(*config.epochs) / (operations_per_second * *config.threads);
}

}  // namespace models
