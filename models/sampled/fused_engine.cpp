#include "models/sampled/fused_engine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/sampled/lanes.hpp"
#include "models/sampled/planner.hpp"

namespace models {
namespace {

// An untrained model scores ln 2 on each question.
constexpr double hopeless_loss = 4;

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
class PaddedTable {
 public:
  explicit PaddedTable(nn::Variable weight) : weight_(std::move(weight)) {}

  float* take() {
    if (!padded_) {
      padded_ = with_width(weight_.value(), padded(weight_.value().columns()));
      weight_.assign(nn::Tensor::zeros(weight_.shape()));
    }
    return padded_.edit().data();
  }

  void give_back() {
    if (padded_) weight_.assign(with_width(std::exchange(padded_, {}), weight_.value().columns()));
  }

 private:
  nn::Variable weight_;
  nn::Tensor padded_;
};

class FusedEngine : public Engine {
 public:
  FusedEngine(const Task& task, nn::Model& model, Index frozen_words, const Cluster& cluster)
      : config_(task.config.training),
        average_(task.config.model.type == "cbow"),
        stride_(padded(*task.config.model.dimensions)),
        frozen_(static_cast<Id>(frozen_words)),
        input_(model.weight("hidden/kernel")),
        output_(model.weight("output/embeddings")),
        planner_(task, model.weight("output/counts").value().values()) {
    if (task.corpus.longest_sentence() < 2) {
      throw nn::Error(
          "no sentence has two words, so no word has a context: put spaces between the words, or "
          "for one token a line, set "
          "corpus.unit to \"stream\"");
    }
    const Index size = task.corpus.size();
    training_ = {0,
                 static_cast<Index>(static_cast<double>(size) * (1 - *config_.validation_split))};
    held_out_ = {training_.last, size};
    // A side needs two words and a sentence's end, or it has no window.
    if (config_.validation_split > 0 && std::min(training_.size(), held_out_.size()) < 3) {
      throw nn::Error("a training.validation_split of {} leaves one side of the corpus empty",
                      *config_.validation_split);
    }
    if (config_.lanes) lanes_.emplace(*config_.lanes, task.words(), cluster);

    // A chunk is at most some milliseconds of work, and an epoch has a hundred rounds or more, so
    // that the rate falls smoothly and lanes never stray far from each other.
    const Index lanes = config_.lanes.value_or(1);
    const Index questions = 1 + task.config.model.negatives.value_or(5);
    const Index work = WindowGenerator(task.corpus, task.config).radius() * questions * stride_;
    const Index longest = lanes_ ? 120'000 / std::max<Index>(lanes, 8) : 10'000;
    chunk_length_ = std::max<Index>(std::min({training_.size() / (100 * lanes), longest,
                                              500'000'000 / work, 200'000 / questions}),
                                    8);
    chunks_ = std::max<Index>(nn::divide_up(training_.size(), chunk_length_), 1);
  }

  nn::Progress train(nn::Progress progress, const Hooks& hooks) override {
    progress.stop = false;
    while (progress.epoch < *config_.epochs) {
      std::vector<Index> order(chunks_);
      std::iota(order.begin(), order.end(), 0);
      if (config_.shuffle)
        order = nn::Random(config_.seed)
                    .fork(nn::checksum("chunks"))
                    .fork(progress.epoch)
                    .permutation(chunks_);
      while (progress.batch < chunks_) {
        train_round(order, progress);
        hooks.after_step(progress);
        if (progress.stop) return progress;
      }
      // Subsampling may leave a tiny corpus without any example in some epoch.
      progress.history.add("loss", progress.loss());
      if (held_out_.size() > 0) progress.history.add("val_loss", held_out_loss());
      progress = {.epoch = progress.epoch + 1, .history = std::move(progress.history)};
      hooks.after_epoch(progress);
    }
    if (std::ranges::all_of(progress.history["loss"],
                            [](double loss) { return std::isnan(loss); })) {
      throw nn::Error(
          "no word ever had a context to learn from: raise training.subsample, or set it to 0");
    }
    return progress;
  }

  void settle() override {
    input_.give_back();
    output_.give_back();
  }

  double share_of_epoch(const nn::Progress& progress) const override {
    return static_cast<double>(progress.batch) / static_cast<double>(chunks_);
  }

  std::map<std::string, double> statistics() const override {
    return lanes_ ? lanes_->statistics() : Engine::statistics();
  }

 private:
  Tables tables() { return {input_.take(), output_.take(), stride_, frozen_}; }

  // `progress.batch` counts chunks, so a run may resume with another number of threads.
  void train_round(const std::vector<Index>& order, nn::Progress& progress) {
    const Index count =
        std::min<Index>(config_.lanes.value_or(16 * nn::threads()), chunks_ - progress.batch);
    const auto make_plan = [&](Index i) {
      return i < count ? planner_.plan(training_.piece(order[progress.batch + i], chunk_length_),
                                       progress.epoch)
                       : Plan{};
    };
    const auto run = [&](Index i, const Plan& plan, const Tables& rows) {
      const double done = static_cast<double>(progress.epoch * chunks_ + progress.batch + i) /
                          static_cast<double>(*config_.epochs * chunks_);
      return run_plan(plan, rows, average_,
                      static_cast<float>(
                          std::lerp(*config_.learning_rate, *config_.final_learning_rate, done)));
    };
    const Tables shared = tables();
    const std::vector<Losses> parts =
        lanes_ ? std::vector{lanes_->round(shared, make_plan, run)}
               : side_by_side(count, [&](Index i) { return run(i, make_plan(i), shared); });
    Losses round;
    for (const Losses& losses : parts) {
      round += losses;
      progress.loss_sum += losses.loss;
    }
    progress.examples += round.examples;
    progress.batch += count;
    const bool is_sane = round.loss <= hopeless_loss * static_cast<double>(round.questions);
    if (!is_sane)
      throw nn::Diverged("the loss reached {:.3g} in epoch {}",
                         round.loss / static_cast<double>(round.examples), progress.epoch + 1);
  }

  // With the same windows and noise in every epoch, so that epochs can be compared.
  double held_out_loss() {
    const Tables shared = tables();
    Losses total;
    for (const Losses& losses :
         side_by_side(nn::divide_up(held_out_.size(), chunk_length_), [&](Index i) {
           return run_plan(planner_.plan(held_out_.piece(i, chunk_length_), 0), shared, average_,
                           0);
         })) {
      total += losses;
    }
    return total.loss / static_cast<double>(total.examples);
  }

  static std::vector<Losses> side_by_side(Index count, const std::function<Losses(Index)>& task) {
    std::vector<Losses> parts(count);
    nn::parallel_for(count, [&](Index i) { parts[i] = task(i); });
    return parts;
  }

  const TrainingConfig& config_;
  bool average_;
  Index stride_;
  Id frozen_;
  PaddedTable input_;
  PaddedTable output_;
  Planner planner_;
  std::optional<Lanes> lanes_;
  Range training_;
  Range held_out_;
  Index chunk_length_;
  Index chunks_;
};

}  // namespace

std::unique_ptr<Engine> make_fused_engine(const Task& task, nn::Model& model, Index frozen_words,
                                          const Cluster& cluster) {
  return std::make_unique<FusedEngine>(task, model, frozen_words, cluster);
}

}  // namespace models
