// What a training gives: its vectors, its model and its summary.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/train/preparation.hpp"
#include "models/training.hpp"
#include "models/types/vector_source.hpp"

namespace models {

nn::Tensor Training::vectors() {
  if (vectors_) return vectors_;
  engine_->settle();
  nn::Tensor now = network_vectors(task_, network_);
  if (prepared_->start) prepared_->start->restore_untouched(task_, now);
  if (is_between_epochs_) vectors_ = now;
  return now;
}

void Training::choose_result() {
  std::vector<bool> trained = engine_->trained_words();
  if (const auto& start = prepared_->start) {
    for (Index row = 0; row < start->vocabulary().size(); ++row) {
      if (start->is_trained() || corpus().counts()[row] == 0) trained[row] = true;
    }
  }
  mark_derived(task_, network_, trained);
  if (std::ranges::count(trained, true) == 0)
    throw nn::Error(
        "no word has left its random start: raise training.epochs or training.learning_rate, or "
        "set training.subsample to 0");
  untrained_words_ = std::ranges::count(trained, false);
  result_ = word_vectors().only(trained);
}

WordVectors Training::word_vectors() {
  return result_ ? *result_ : WordVectors(corpus().vocabulary(), vectors());
}

TrainedModel Training::result() {
  const auto& start = prepared_->start;
  TrainedModel trained(word_vectors());
  trained.pipeline = corpus().pipeline();
  trained.python_notes = python_notes;
  trained.network = {.graph = model().state(),
                     .vocabulary = corpus().vocabulary(),
                     .config = nn::to_text(config().shareable().to_json()),
                     .summary = nn::to_text(summary()),
                     .corpus = corpus().description(),
                     .caveat = network_.caveat,
                     .uncounted_words = start ? start->uncounted_words() : 0,
                     .is_trained = share_done() > 0 || (start && start->is_trained()),
                     .labels = corpus().labels(),
                     .terms = corpus().bags().terms};
  // Predictions follow how common an item is in all the logs.
  if (const auto counts = corpus().vocabulary().counts();
      corpus().adds_events() && config().model.output == Output::negative_sampling)
    trained.network->graph.weights.at("output/counts") = {
        {std::ssize(counts)}, std::vector<float>(counts.begin(), counts.end())};
  if (const Bags& bags = corpus().bags();
      !bags.are_plain() && shows_input_rows(*config().model.vectors))
    trained.ngrams = {bags.ngrams(), network_.input_table.weight.value().row_range(
                                         bags.words(), bags.ngrams().size())};
  return trained;
}

nn::Json Training::summary() const {
  const TokenCounts& tokens = corpus().tokens();
  const Engine::Facts& facts = engine_->facts();
  nn::Json json = {{"engine", facts.name},
                   {"reproducible", reproducible_},
                   {"vocabulary_size", task().words() - untrained_words()},
                   {"untrained_words", untrained_words()},
                   {"tokens", tokens.kept},
                   {"token_counts",
                    {{"read", tokens.read},
                     {"stopped", tokens.stopped},
                     {"filtered", tokens.filtered},
                     {"too_long", tokens.too_long},
                     {"joined", tokens.joined},
                     {"rare", tokens.rare},
                     {"kept", tokens.kept}}},
                   {"records", corpus().records()},
                   {"sentences", corpus().sentences()},
                   {"removed_tags", corpus().notes().removed_tags},
                   {"replaced_bytes", corpus().notes().replaced_bytes},
                   {"parameters", model_->count_params()}};
  if (config().corpus.group_by) json["incomplete_events"] = corpus().notes().incomplete_events;
  if (corpus().labels().size() > 0) {
    json["labels"] = corpus().labels().size();
    json["unlabelled_rows"] = corpus().notes().unlabelled_rows;
    json["word_pairs"] = corpus().bags().terms.pairs().size();
  }
  if (!corpus().bags().are_plain()) json["ngrams"] = corpus().bags().ngrams().size();
  if (task_.processes > 1) json["processes"] = task_.processes;
  if (const auto& start = prepared_->start) {
    json["matched_words"] = start->matched_words();
    json["new_words"] =
        std::max<Index>(task().words() - untrained_words() - start->vocabulary().size(), 0);
  }
  if (facts.examples) json["examples"] = *facts.examples;
  if (facts.validation_examples) json["validation_examples"] = *facts.validation_examples;
  for (const auto& [name, values] : progress_->history.series)
    json["final_" + name] = values.back();
  for (const Measure& measure : measures_) json[measure.name] = measure.value;
  if (!warning_.empty()) json["warning"] = warning_;
  return json;
}

}  // namespace models
