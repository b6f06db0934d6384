#include "models/engines/graph/graph_engine.hpp"

#include "nn/io/safetensors.hpp"

namespace models {
namespace {

std::shared_ptr<nn::Optimizer> make_optimizer(const TrainingConfig& config) {
  switch (*config.optimizer) {
    case OptimizerKind::sgd:
      return nn::SGD({.momentum = *config.momentum});
    case OptimizerKind::adagrad:
      return nn::Adagrad({.initial_accumulator_value = config.initial_accumulator,
                          .epsilon = 1e-7F * (config.initial_accumulator / 0.1F)});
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

std::string step_rule(const TrainingConfig& config) {
  constexpr const char* rules[] = {"Adam, which gives each weight a step size of its own",
                                   "lazy Adam, which gives each weight a step size of its own",
                                   "gradient descent",
                                   "Adagrad, which gives each weight a step size of its own"};
  return fmt::format(
      "The real training averages the gradients of up to {} examples for each step, and uses {}, "
      "with a learning rate of {}.",
      nn::with_commas(*config.batch_size), rules[static_cast<int>(*config.optimizer)],
      *config.learning_rate);
}

// A rough guess at the time of a run with a softmax, from the arithmetic in it.
double softmax_seconds(const EngineInput& input, Index examples) {
  constexpr double operations_per_second = 5e10;  // Of one core, in matrix products.
  const TrainingConfig& config = input.task.config.training;
  const auto parameters = static_cast<double>(input.model.count_params());
  const auto table = static_cast<double>(input.network.input_table.weight.value().size());
  // Six for each weight in the products; the softmax and the optimizer as their equal in time.
  const double per_example = 6 * (parameters - table) +
                             100.0 * static_cast<double>(input.task.words()) +
                             100 * parameters / static_cast<double>(*config.batch_size);
  return per_example * static_cast<double>(examples * *config.epochs) /
         (operations_per_second * *config.threads);
}

// A table may have several blocks of rows, with one row for each word in each. Subwords come with
// their own scales.
void set_rate_scales(nn::Optimizer& optimizer, const Table& table,
                     const std::vector<float>& of_words) {
  if (of_words.empty()) return;
  std::vector<float> rate_scales(table.by_column ? table.weight.value().columns()
                                                 : table.weight.value().rows());
  for (std::size_t i = 0; i < rate_scales.size(); ++i)
    rate_scales[i] = of_words[i % of_words.size()];
  optimizer.set_rate_scales(table.weight, std::move(rate_scales), table.by_column);
}

class GraphEngine : public Engine {
 public:
  explicit GraphEngine(const EngineInput& input)
      : task_(input.task), network_(input.network), model_(input.model), training_(nn::Batch()) {
    const TrainingConfig& config = task_.config.training;
    const Range all{0, task_.corpus.size()};
    if (!has_labels()) training_ = task_examples(task_, all);
    const Index total = has_labels() ? count(all) : count(training_);
    if (total == 0) {
      throw nn::Error(
          "the corpus gives a {} model no examples: its sentences are too short, or "
          "training.subsample too low",
          task_.config.model.type);
    }
    const Split split = split_corpus(task_, [&](Range range) { return count(range); }, total);
    if (split.held_out_count > 0 || has_labels()) training_ = task_examples(task_, split.training);
    if (split.held_out_count > 0) validation_ = task_examples(task_, split.held_out);
    compile(input, *config.epochs * nn::divide_up(split.training_count, *config.batch_size));

    facts_ = {.name = "layer graph",
              .title = graph_engine.title,
              .step_rule = step_rule(config),
              .shown_rate = 0.1,
              .safe_rate = 0.01,
              .checkpoint_bytes = 12 * static_cast<double>(model_.count_params()),
              .unit = "examples",
              .units_per_epoch = split.training_count,
              .examples = split.training_count,
              .validation_examples = split.held_out_count,
              .held_out = split.held_out};
    if (task_.config.model.output == Output::softmax && !has_labels())
      facts_.estimated_seconds = softmax_seconds(input, split.training_count);
  }

  nn::Progress train(nn::Progress progress, const Hooks& hooks) override {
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

  WordTables word_tables() override {
    return WordTables::of(network_, task_.corpus.bags(), *task_.config.model.vectors);
  }

  nn::Dataset examples() const override { return training_; }

  // Later epochs are looked at only if they have other examples, and words are still missing.
  std::vector<bool> trained_words() override {
    std::vector<bool> trained(task_.words());
    const Index epochs =
        WindowGenerator(task_.corpus, task_.config).varies() ? *task_.config.training.epochs : 1;
    for (Index epoch = 0; epoch < epochs && std::ranges::count(trained, false) > 0; ++epoch) {
      for (Index part = 0; part < training_.parts; ++part)
        mark_trained(task_, network_, training_.load(part, epoch), trained);
    }
    return trained;
  }

  double share_of_epoch(const nn::Progress& progress) const override {
    return std::min(static_cast<double>(progress.examples) / static_cast<double>(*facts_.examples),
                    1.0);
  }

  Index save(nn::Safetensors& checkpoint) const override {
    for (const auto& [name, tensor] : optimizer_state())
      nn::store_tensor(checkpoint, name, *tensor);
    return model_.optimizer().iterations;
  }

  void load(const nn::Safetensors& checkpoint, Index steps) override {
    model_.optimizer().iterations = steps;
    for (const auto& [name, tensor] : optimizer_state()) {
      if (checkpoint.array(name, "F32").shape != tensor->shape())
        throw nn::Error("{} has the wrong shape for {}", checkpoint.source, name);
      std::ranges::copy(checkpoint.values<float>(name), tensor->edit().begin());
    }
  }

 private:
  bool has_labels() const { return task_.corpus.labels().size() > 0; }

  // Labelled texts can be counted without making their examples.
  Index count(Range range) const {
    return has_labels() ? std::ssize(task_.corpus.labels_in(range))
                        : count(task_examples(task_, range));
  }

  Index count(const nn::Dataset& data) const {
    Index total = 0;
    for (Index part = 0; part < data.parts; ++part) {
      task_.poll();
      total += data.load(part, 0).size();
    }
    return total;
  }

  void compile(const EngineInput& input, Index steps) {
    const TrainingConfig& config = task_.config.training;
    const auto optimizer = make_optimizer(config);
    optimizer->learning_rate = nn::PolynomialDecay(
        *config.learning_rate, steps, config.final_learning_rate.value_or(*config.learning_rate));
    optimizer->clipping.global_norm = *config.clip_norm;
    optimizer->weight_decay = *config.weight_decay;
    set_rate_scales(*optimizer, network_.input_table, input.rate_scales.input);
    set_rate_scales(*optimizer, network_.output_table, input.rate_scales.output);
    nn::CompileOptions options;
    if (task_.config.model.output == Output::softmax) options.metrics = {"accuracy"};
    model_.compile(optimizer, input.network.loss.function, options);
  }

  // By their names in a checkpoint.
  std::map<std::string, nn::Tensor*> optimizer_state() const {
    std::map<std::string, nn::Tensor*> all;
    for (const auto& [name, weight] : model_.weights()) {
      if (!weight.is_tracked()) continue;
      auto& state = model_.optimizer().state(weight);
      for (std::size_t i = 0; i < state.size(); ++i)
        all[fmt::format("optimizer/{}/{}", name, i)] = &state[i];
    }
    return all;
  }

  Task task_;
  const Network& network_;
  nn::Model& model_;
  nn::Dataset training_;
  std::optional<nn::Dataset> validation_;
};

// Keras's rates suit a softmax, where every example moves every weight. With a sampled output, a
// row is used by few examples of a batch, and the mean over the batch shrinks its step. So the rate
// is word2vec's times the batch, as far as a small vocabulary's busy rows allow, and falls as
// word2vec's does.
void take_sampled_rate(Settings& settings) {
  const TrainingConfig& training = settings.used.training;
  const bool is_adagrad = training.optimizer == OptimizerKind::adagrad;
  // Every example does move a bias, or a layer after the table, so their steps need a limit.
  const bool has_shared_weights =
      settings.used.model.layers || settings.used.model.bias != Bias::none;
  const auto rate = [=](CorpusSize size) {
    const double plain = std::min(
        {0.08 * static_cast<double>(*training.batch_size), std::sqrt(size.distinct), 20.0});
    // Adagrad starts by dividing by the root of 0.1.
    return is_adagrad ? std::min(0.3 * plain, has_shared_weights ? 2 : plain) : plain;
  };
  const auto rounded = [](double value) { return nn::parse_double(fmt::format("{:.2g}", value)); };
  if (has_shared_weights && !is_adagrad) {
    settings.take_by_size(&TrainingConfig::clip_norm, [=](CorpusSize size, const Config&) {
      return static_cast<float>(rounded(1.5 / rate(size)));
    });
  }
  settings.take_by_size(&TrainingConfig::learning_rate, [=](CorpusSize size, const Config& config) {
    return rounded(rate(size) * (1 - config.training.momentum.value_or(0)));
  });
  settings.take(&TrainingConfig::final_learning_rate, 0);
}

void take_settings(Settings& settings) {
  if (settings.used.training.optimizer) return;
  const bool is_sampled = settings.is_sampled();
  settings.take_optimizer(is_sampled ? OptimizerKind::lazy_adam : OptimizerKind::adam, 256);
  if (is_sampled && !is_adam(*settings.used.training.optimizer) &&
      !settings.given.training.learning_rate)
    take_sampled_rate(settings);
}

void spread(Settings& /*settings*/, const Cluster& cluster) {
  throw nn::Error("a model on {} cannot be spread over {} processes: run it without mpirun",
                  graph_engine.title, cluster.size);
}

std::unique_ptr<Engine> make(const EngineInput& input) {
  return std::make_unique<GraphEngine>(input);
}

struct Floats {
  double weights = 0;
  double per_example = 0;  // The layers' outputs, apart from those that stay one-hot.
};

Floats count_floats(const Network& network, Index longest_text) {
  Floats floats;
  std::set<const void*> seen;
  const std::function<bool(const nn::Symbol&)> visit = [&](const nn::Symbol& symbol) {
    if (!symbol->layer || !seen.insert(symbol.get()).second) return symbol->layer != nullptr;
    bool is_dense = std::ranges::any_of(symbol->layer->weights(), &nn::Layer::Weight::learned);
    for (const nn::Symbol& input : symbol->inputs) is_dense |= visit(input);
    if (seen.insert(symbol->layer.get()).second) {
      for (const auto& weight : symbol->layer->weights())
        floats.weights += static_cast<double>(weight.variable.value().size());
    }
    double width = 1;
    for (const Index extent : std::span(symbol->shape).subspan(1))
      width *= static_cast<double>(extent == nn::any_length ? longest_text : extent);
    if (is_dense) floats.per_example += width;
    return is_dense;
  };
  visit(network.output);
  return floats;
}

MemoryNeed memory(const Task& task, const Network& network) {
  const Config& config = task.config;
  const auto [weights, per_example] = count_floats(network, task.corpus.longest_sentence());
  const Index examples =
      task.corpus.size() * 2 * config.model.window.value_or(task.corpus.longest_sentence());
  const double samples =
      config.model.output == Output::hierarchical_softmax ? 24 : config.model.negatives.value_or(0);
  // With the gradients and the optimizer's state.
  const double bytes_each = 4 * (config.training.optimizer == OptimizerKind::sgd ? 3 : 4);
  double tables = 0;
  for (const Table& table : {network.input_table, network.output_table})
    tables += table.weight ? static_cast<double>(table.weight.value().size()) : 0;
  return {.tables = bytes_each * tables,
          .other = bytes_each * (weights - tables),
          .batch = 4 * 3 * per_example * (1 + samples) *
                   static_cast<double>(std::min(*config.training.batch_size, examples))};
}

}  // namespace

const EngineKind graph_engine{"the layer graph", take_settings, spread, memory, make};

}  // namespace models
