#include "models/train/online.hpp"

#include <numeric>

#include "models/corpus/builder.hpp"
#include "models/train/preparation.hpp"
#include "nn/cpu/kernels.hpp"

namespace models {
namespace {

std::uint64_t row_checksum(std::span<const float> row) { return nn::checksum(nn::bytes_of(row)); }

}  // namespace

OnlineTraining::OnlineTraining(const Config& config, const TrainingOptions& options)
    : Training(config, options),
      starting_vectors_(vectors()),
      width_(starting_vectors_.columns()),
      text_(options.scan),
      is_edited_(task_.words()) {
  if (!shows_input_rows(*task_.config.model.vectors))
    throw nn::Error(
        "only a model whose model.vectors is input or sum can be trained in this way: give it as "
        "training.start_from");
  const std::span<float> values = starting_vectors_.edit();
  if (options.start) {
    std::ranges::copy(options.start->model.vectors.values(), values.begin());
    word_rates_ = options.start->word_rates;
    prepared_->start->forget_vectors();
  }
  for (Id id = 0; id < task_.words(); ++id)
    checksums_.push_back(row_checksum(starting_vectors_.row(id)));
}

void OnlineTraining::take_text(const Scan& text) {
  prepared_->corpus->replace_text(text);
  if (engine_->take_new_text()) return;
  engine_->settle();
  if (corpus().size() > 0) make_engine();
}

void OnlineTraining::forget_text() {
  text_.reset();
  take_text({});
}

std::vector<std::pair<double, Index>> OnlineTraining::train(
    const std::shared_ptr<const Scan>& text, const Pass& pass, std::span<float> vectors,
    const std::function<bool()>& keep_going) {
  if (std::ssize(vectors) != task_.words() * width_)
    throw nn::Error("the vectors no longer have their shape");
  TrainingConfig& schedule = prepared_->config.training;
  const bool is_same_schedule = schedule.epochs == pass.all_epochs &&
                                schedule.learning_rate == pass.learning_rate &&
                                schedule.final_learning_rate == pass.final_learning_rate;
  schedule.epochs = pass.all_epochs;
  schedule.earlier_epochs = pass.earlier_epochs;
  schedule.learning_rate = pass.learning_rate;
  schedule.final_learning_rate = pass.final_learning_rate;
  schedule.threads = pass.threads;
  if (text_.lock() != text || !is_same_schedule) take_text(*text);
  text_ = text;
  resting_ = {.epoch = pass.epochs.first,
              .history = pass.epochs.first == 0 ? nn::History() : resting_.history};
  std::vector<std::pair<double, Index>> losses;
  if (corpus().size() == 0) return {static_cast<std::size_t>(pass.epochs.size()), {0, 0}};

  const nn::Threads threads(pass.threads);
  take_edits(corpus().present_words(), vectors);
  train_until(pass.epochs.last, [&] {
    losses.resize(progress().epoch - pass.epochs.first + 1);
    losses.back() = {progress().loss_sum, progress().examples};
    return keep_going();
  });
  has_learned_ = true;
  write_vectors(vectors);
  return losses;
}

void OnlineTraining::take_edits(std::span<const Id> words, std::span<const float> vectors) {
  std::optional<WordTables> tables;
  for (const Id id : words) {
    const auto row = vectors.subspan(id * width_, width_);
    const std::uint64_t now = row_checksum(row);
    if (now == checksums_[id]) continue;
    if (!nn::kernels::all_finite(row))
      throw nn::Error("the vector of \"{:.100}\" has a value that is not a finite number",
                      corpus().vocabulary().word(id));
    if (!tables) tables.emplace(engine_->word_tables());
    tables->set_vector(id, row);
    checksums_[id] = now;
    is_edited_[id] = true;
    has_learned_ = true;
  }
}

void OnlineTraining::write_vectors(std::span<float> vectors) {
  const WordTables tables = engine_->word_tables();
  const std::span<const Id> words = corpus().present_words();
  nn::parallel_ranges(std::ssize(words), width_, [&](Index first, Index last) {
    std::vector<float> row(width_);
    for (const Id id : words.subspan(first, last - first)) {
      if (!word_rates_.empty() && word_rates_[id] == 0) continue;
      tables.get_vector(id, row);
      if (!nn::kernels::all_finite(row)) throw diverged("the last step made the vectors overflow");
      std::ranges::copy(row, vectors.begin() + id * width_);
      checksums_[id] = row_checksum(row);
    }
  });
}

std::string OnlineTraining::judge(std::span<float> vectors) {
  if (prepared_->start && prepared_->start->is_trained()) return {};
  const std::vector<bool> trained = engine_->trained_words();
  if (std::ranges::count(trained, true) == 0)
    return "no word has left its random start: see that sentences have several words, or set "
           "training.subsample to 0";
  // With subwords, such a word still has what its n-grams learned.
  for (const Id id :
       corpus().bags().are_plain() ? corpus().present_words() : std::span<const Id>()) {
    if (!trained[id] && !is_edited_[id] && (word_rates_.empty() || word_rates_[id] > 0))
      std::ranges::fill(vectors.subspan(id * width_, width_), 0.0F);
  }
  return probe_->verdict(model(), resting_.history, *config().training.learning_rate, false);
}

TrainedModel OnlineTraining::result_with(std::span<const float> vectors) {
  std::vector<Id> all(task_.words());
  std::iota(all.begin(), all.end(), 0);
  take_edits(all, vectors);
  result_.emplace(corpus().vocabulary(), nn::Tensor({task_.words(), width_}, vectors));
  TrainedModel trained = result();
  result_.reset();
  trained.network->is_trained =
      has_learned_ || (prepared_->start && prepared_->start->is_trained());
  return trained;
}

}  // namespace models
