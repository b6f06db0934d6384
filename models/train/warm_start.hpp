// `training.start_from`: a model of ours to extend, or anyone's vectors.
#pragma once

#include "models/training.hpp"

namespace models {

class WarmStart {
 public:
  WarmStart(std::string path, const GivenStart& start);

  /// The old model's token rules and network, for what `config` leaves unset.
  SettingList settings_for(const Config& config) const;

  /// Throws if the old words were cut from their text by other rules.
  void check_tokenizer(const TokenizerOptions& rules) const;

  /// False for a model that has only its vocabulary and its random start.
  bool is_trained() const { return is_trained_; }

  /// How many of the first words came from vectors without counts, now or in an earlier extension.
  Index uncounted_words() const { return uncounted_words_; }

  /// The corpus's words that have an old vector.
  Index matched_words() const { return matched_words_; }

  const TrainedModel& model() const { return old_; }
  const Vocabulary& vocabulary() const { return old_.vectors.vocabulary(); }

  /// Of the vectors of the corpus's words.
  double typical_length(const Corpus& corpus) const;

  /// Of its vectors.
  std::string fingerprint() const {
    return fmt::format("{:016x}", nn::checksum(nn::bytes_of(old_.vectors.values())));
  }

  /// Those that the model joined, for each pass.
  std::vector<Phrases> phrases() const { return old_.pipeline.value_or(Pipeline()).phrases; }

  /// Unless it `is_exact`, looks up the corpus's words as a query would, so that the vector of
  /// "NASA" may become that of "nasa".
  void match(const Scan& scan, Index min_count, bool is_exact);

  /// Gives the old words their rows in a new model, and any other weight that fits its values.
  /// Returns how fast each row may now learn. Only the old vectors are kept after that.
  RateScales copy_into(const Task& task, const Network& network, const nn::Model& model);

  /// Gives each word that is frozen, or that the corpus lacks, its old vector bit for bit. A sum of
  /// rows would round, and an output row also moves as a negative sample.
  void restore_untouched(const Task& task, nn::Tensor& vectors) const;

  /// Frees them, after which only the words are left.
  void forget_vectors() { old_.vectors = {vocabulary(), {}, old_.vectors.dimensions()}; }

  /// How far the corpus's old words have moved.
  std::vector<Measure> movement(const Corpus& corpus, const WordVectors& now) const;

 private:
  bool copy_weights(const Task& task, const Network& network, const nn::Model& model) const;
  bool copy_fasttext_output(const Task& task, const Network& network) const;
  void adopt_foreign_rows(const Task& task, const Network& network, bool has_output,
                          RateScales& rates) const;

  std::string path_;
  TrainedModel old_;
  bool keeps_vocabulary_;
  bool spares_old_words_;
  std::vector<float> word_rates_;
  bool is_trained_;
  bool starts_at_old_vectors_ = true;  // Unless `model.vectors` now asks for others.
  Index uncounted_words_ = 0;
  Index matched_words_ = 0;
};

}  // namespace models
