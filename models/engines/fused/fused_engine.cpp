#include "models/engines/fused/fused_engine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/engines/fused/chunks.hpp"
#include "models/engines/fused/planner.hpp"
#include "models/engines/fused/rounds.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {
namespace {

// An untrained model scores ln 2 on each sample.
constexpr double hopeless_loss = 4;
constexpr Index fewest_labels_to_judge = 200;  // One odd sentence may score worse.

// Below this, a second thread saves a fraction of a second and costs reproducibility.
constexpr Index fewest_tokens_to_share = 1'000'000;

nn::Tensor with_width(const nn::Tensor& table, Index width) {
  if (table.columns() == width) return table;
  nn::Tensor result = nn::Tensor::uninitialized({table.rows(), width});
  const Index kept = std::min(width, table.columns());
  const float* from = table.values().data();
  float* to = result.edit().data();
  nn::parallel_ranges(table.rows(), width, [&](Index first, Index last) {
    for (Index r = first; r < last; ++r) {
      std::fill_n(std::copy_n(from + r * table.columns(), kept, to + r * width), width - kept,
                  0.0F);
    }
  });
  return result;
}

// A weight's values move here, padded, while it is trained, so that there is only ever one copy.
// A shared weight keeps its own too: those on which all processes last agreed.
class PaddedTable {
 public:
  PaddedTable(nn::Variable weight, bool is_shared)
      : weight_(std::move(weight)), is_shared_(is_shared) {}

  float* take() {
    if (!padded_) {
      padded_ = with_width(weight_.value(), padded(weight_.value().columns()));
      if (!is_shared_) weight_.assign(nn::Tensor::zeros(weight_.shape()));
    }
    return padded_.edit().data();
  }

  void give_back() {
    if (padded_ && !is_shared_)
      weight_.assign(with_width(std::exchange(padded_, {}), weight_.value().columns()));
  }

  void discard() { padded_ = {}; }

 private:
  nn::Variable weight_;
  bool is_shared_;
  nn::Tensor padded_;
};

std::vector<std::uint64_t> row_checksums(const nn::Tensor& table) {
  std::vector<std::uint64_t> sums(table.rows());
  for (Index r = 0; r < table.rows(); ++r) sums[r] = nn::checksum(nn::bytes_of(table.row(r)));
  return sums;
}

Split split_entries(const Task& task) {
  const Split split =
      split_corpus(task, [](Range range) { return range.size(); }, task.corpus.size());
  // A side needs two words and a sentence's end, or it has no window.
  if (split.held_out_count > 0 && std::min(split.training_count, split.held_out_count) < 3) {
    throw nn::Error("a training.validation_split of {} leaves one side of the corpus empty",
                    *task.config.training.validation_split);
  }
  return split;
}

std::string step_rule(const TrainingConfig& config, FusedRecipe recipe) {
  return fmt::format(
      "The fused trainer takes such steps for a few windows at a time, as the rate falls to {}. {}",
      *config.final_learning_rate,
      recipe.averages_context
          ? "Like word2vec, it gives each of the C context rows the whole gradient of the hidden "
            "values, which is C times the share shown here."
          : "It reads each pair the other way round: every context word predicts the centre, and "
            "a step's pairs share their negative samples.");
}

// Training rows that are s times too long, at s² times the rate, while the output rows learn at
// 1 / s² of theirs, is the same as training rows of the right length.
RateScales scaled(RateScales rate_scales, const FusedRecipe& recipe) {
  if (!rate_scales.foreign_length) return rate_scales;
  const auto square =
      static_cast<float>(std::pow(*rate_scales.foreign_length / recipe.row_length, 2));
  for (float& rate_scale : rate_scales.input) rate_scale *= square;
  // A step changes a score by up to rate · length². Against rows that are long from the start, more
  // than 1 would overshoot.
  const auto most = static_cast<float>(1 / (recipe.learning_rate * std::pow(recipe.row_length, 2)));
  for (float& rate_scale : rate_scales.output) rate_scale = std::min(rate_scale, most) / square;
  return rate_scales;
}

class FusedEngine : public Engine {
 public:
  explicit FusedEngine(const EngineInput& input)
      : task_(input.task),
        config_(task_.config.training),
        rate_scales_(scaled(input.rate_scales, *fused_recipe(task_.config.model.type))),
        network_(input.network),
        rows_at_start_(row_checksums(network_.input_table.weight.value())),
        input_(network_.input_table.weight, input.cluster.size > 1),
        output_(network_.output_table.weight, input.cluster.size > 1),
        planner_(task_, *fused_recipe(task_.config.model.type)),
        split_(split_entries(task_)),
        chunks_(task_, split_.training) {
    if (config_.workers || input.cluster.size > 1)
      rounds_.emplace(task_, planner_, chunks_, input.cluster);
    input.model.compile(nullptr, input.network.loss.function);
    facts_ = {.name = "fused",
              .title = fused_engine.title,
              .step_rule = step_rule(config_, *fused_recipe(task_.config.model.type)),
              .arithmetic = instruction_set(),
              .reproducible =
                  *config_.deterministic || (*config_.threads == 1 && input.cluster.size == 1),
              .shown_rate = *config_.learning_rate,
              .safe_rate = FusedRecipe().learning_rate,
              .checkpoint_bytes = 4 * static_cast<double>(input.model.count_params()),
              .unit = "words",
              .units_per_epoch = task_.corpus.tokens().kept};
  }

  nn::Progress train(nn::Progress progress, const Hooks& hooks) override {
    progress.stop = false;
    if (task_.processes > 1) {
      input_.discard();
      output_.discard();
      rounds_->share(network_, rate_scales_);
    }
    const auto keep_going = [&] {
      hooks.after_step(progress);
      return !progress.stop;
    };
    while (progress.epoch < *config_.epochs && !progress.stop) {
      const std::vector<Range> order = chunks_.of_epoch(progress.epoch);
      while (progress.batch < chunks_.count()) {
        const auto done =
            rounds_ ? rounds_->train(tables(), order, progress.epoch, progress.batch, keep_going)
                    : train_without_locks(order, progress);
        if (done) advance(progress, *done);
        if (!done || !keep_going()) return progress;
      }
      // Subsampling may leave a tiny corpus without any example in some epoch.
      progress.history.add("loss", progress.loss());
      if (split_.held_out.size() > 0) progress.history.add("val_loss", held_out_loss());
      progress = {.epoch = progress.epoch + 1, .history = std::move(progress.history)};
      hooks.after_epoch(progress);
    }
    return progress;
  }

  void settle() override {
    input_.give_back();
    output_.give_back();
  }

  WordTables word_tables() override {
    const auto [input, output, width] = tables();
    const bool is_sum = task_.config.model.vectors == VectorSource::sum;
    return {task_.corpus.bags(), input.values, padded(width), is_sum ? output.values : nullptr,
            padded(width)};
  }

  // With `whole_line`, the windows follow the text's longest line.
  bool take_new_text() override {
    split_ = split_entries(task_);
    chunks_ = Chunks(task_, split_.training);
    facts_.units_per_epoch = task_.corpus.tokens().kept;
    return !rounds_ && task_.config.model.whole_line != true;
  }

  // The same windows as the kernel's. In small parts, because no memory is set aside for examples.
  nn::Dataset examples() const override {
    const Index radius = WindowGenerator(task_.corpus, task_.config).radius();
    const Index length = std::max<Index>((1 << 16) / radius, 16);
    return {nn::divide_up(split_.training.size(), length),
            [task = task_, range = split_.training, length](Index part, Index epoch) {
              return task_examples(task, range.piece(part, length)).load(0, epoch);
            }};
  }

  std::vector<bool> trained_words() override {
    settle();
    const auto rows_now = row_checksums(network_.input_table.weight.value());
    std::vector<bool> trained(task_.words());
    for (std::size_t id = 0; id < trained.size(); ++id)
      trained[id] = rows_now[id] != rows_at_start_[id];
    return trained;
  }

  double share_of_epoch(const nn::Progress& progress) const override {
    return static_cast<double>(progress.batch) / static_cast<double>(chunks_.count());
  }

  Index save(nn::Safetensors& checkpoint) const override {
    if (rounds_) rounds_->save(checkpoint);
    return 0;
  }

  void load(const nn::Safetensors& checkpoint, Index /*steps*/) override {
    if (rounds_) rounds_->load(checkpoint);
  }

  std::map<std::string, double> statistics() const override {
    return rounds_ ? rounds_->statistics() : Engine::statistics();
  }

  std::string advice() const override { return rounds_ ? rounds_->advice() : ""; }

 private:
  Tables tables() {
    const auto or_null = [](const std::vector<float>& rate_scales) {
      return rate_scales.empty() ? nullptr : rate_scales.data();
    };
    return {{input_.take(), or_null(rate_scales_.input)},
            {output_.take(), or_null(rate_scales_.output)},
            *task_.config.model.dimensions};
  }

  Advance train_without_locks(const std::vector<Range>& order, const nn::Progress& progress) {
    const Index count = std::min<Index>(16 * nn::threads(), chunks_.count() - progress.batch);
    const Tables shared = tables();
    return {count, side_by_side(count, [&](Index i) {
              const Index chunk = progress.batch + i;
              return run_plan(planner_.plan(order[chunk], progress.epoch), shared,
                              chunks_.rate(progress.epoch, chunk));
            })};
  }

  // `progress.batch` counts chunks, so a run may resume with other numbers of threads and
  // processes.
  static void advance(nn::Progress& progress, const Advance& done) {
    const auto& [chunks, losses] = done;
    progress.loss_sum += losses.loss;
    progress.examples += losses.examples;
    progress.targets += static_cast<double>(losses.examples);
    progress.batch += chunks;
    const bool is_sane = losses.loss <= hopeless_loss * static_cast<double>(std::max(
                                                            losses.labels, fewest_labels_to_judge));
    if (!is_sane)
      throw nn::Diverged("the loss reached {:.3g} in epoch {}",
                         losses.loss / static_cast<double>(losses.examples), progress.epoch + 1);
  }

  // With the same windows and noise in every epoch, so that epochs can be compared.
  double held_out_loss() {
    const Tables shared = tables();
    const Losses total =
        side_by_side(nn::divide_up(split_.held_out.size(), chunks_.length()), [&](Index i) {
          return run_plan(planner_.plan(split_.held_out.piece(i, chunks_.length()), 0), shared, 0);
        });
    return total.loss / static_cast<double>(total.examples);
  }

  Task task_;
  const TrainingConfig& config_;
  RateScales rate_scales_;
  const Network& network_;
  std::vector<std::uint64_t> rows_at_start_;
  PaddedTable input_;
  PaddedTable output_;
  Planner planner_;
  Split split_;
  Chunks chunks_;
  std::optional<Rounds> rounds_;
};

// More epochs only learn a small corpus by heart, but a toy needs hundreds to leave its start.
Index fused_epochs(CorpusSize size, const Config& config) {
  const FusedRecipe recipe = *fused_recipe(config.model.type);
  const auto tokens = static_cast<double>(size.tokens);
  const double epochs = (recipe.epochs + 3000 / std::sqrt(tokens)) *
                        std::min(std::pow(recipe.large_corpus / tokens, 0.25), 1.0);
  return std::clamp<Index>(std::llround(epochs), 3, 1000);
}

void take_settings(Settings& settings) {
  using Training = TrainingConfig;
  // These can only be spelling out what the kernel does anyway.
  for (Config* config : {&settings.given, &settings.used}) {
    config->model.activation.reset();
    config->model.dropout.reset();
    config->model.bias.reset();
    if (config->training.clip_norm == 0) config->training.clip_norm.reset();
    if (config->training.weight_decay == 0) config->training.weight_decay.reset();
  }
  if (settings.take(&Training::deterministic, settings.given.training.workers.has_value()))
    settings.take(&Training::workers, 8);
  const double rate = settings.take(&Training::learning_rate,
                                    fused_recipe(settings.used.model.type)->learning_rate);
  settings.take_by_size(&Training::epochs, fused_epochs);
  settings.take(&Training::final_learning_rate, std::min(rate, 0.0001));
  settings.take_by_size(&Training::threads, [](CorpusSize size, const Config& config) {
    return size.tokens < fewest_tokens_to_share ? 1 : config.training.threads;
  });
}

// Each process gets a worker for each thread that the smallest machine has.
void fit_to_cluster(Settings& settings, const Cluster& cluster) {
  const int fewest = fewest_threads(cluster);
  if (settings.used.training.workers) settings.take(&TrainingConfig::workers, fewest);
}

MemoryNeed memory(const Task& task, const Network& /*network*/) {
  const Bags& bags = task.corpus.bags();
  const Index width = *task.config.model.dimensions;
  const auto row_bytes = static_cast<double>(4 * padded(width));
  // Padded rows are converted one table at a time; computed vectors are a third table.
  const bool third_table =
      padded(width) != width || task.config.model.vectors != VectorSource::input;
  const auto workers = task.config.training.workers;
  // Workers hold changes back. A cluster does too, and also has the agreed values and its messages.
  const int tables = (third_table ? 3 : 2) + (workers > 1 ? 2 : 0) + (task.processes > 1 ? 5 : 0);
  MemoryNeed need{.tables = row_bytes * static_cast<double>(bags.rows()) * tables};
  if (workers > 1) {
    // Each worker copies the rows that its chunk uses: its words, and their samples or paths.
    const Index tokens = Chunks(task, {0, task.corpus.size()}).length();
    const Index samples = tokens * (1 + task.config.model.negatives.value_or(24));
    need.other = 1.1 * row_bytes *
                 static_cast<double>(*workers *
                                     (std::min(tokens * (bags.are_plain() ? 1 : 20), bags.rows()) +
                                      std::min(samples, task.words())));
  }
  return need;
}

std::unique_ptr<Engine> make(const EngineInput& input) {
  return std::make_unique<FusedEngine>(input);
}

}  // namespace

const EngineKind fused_engine{"the fused trainer", take_settings, fit_to_cluster, memory, make};

}  // namespace models
