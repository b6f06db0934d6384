// `training.start_from`: a model of ours to extend, or anyone's vectors.
#pragma once

#include "models/training.hpp"

namespace models {

class WarmStart {
 public:
  /// Gives `config` what it leaves unset of the model's token rules and
  /// network.
  WarmStart(Config& config, const GivenStart& start, bool resumes_format_1);

  /// False for a model that has only its vocabulary and its random start.
  bool is_trained() const;

  const WordVectors& vectors() const { return file_.vectors; }

  /// How many of the first words came from vectors without counts, now or in an earlier extension.
  Index uncounted_words() const;

  const Vocabulary& vocabulary() const { return file_.vectors.vocabulary(); }

  /// Those that the model joined, for each pass.
  const std::vector<Phrases>& phrases() const { return phrases_; }

  /// Looks up the corpus's words as a query would, so that the vector of "NASA" may become that of
  /// "nasa". Returns how many have one.
  Index match(const Scan& scan, Index min_count);

  /// Gives the old words their rows in a new model, and any other weight that fits its values.
  /// Returns how fast each word may now learn.
  RateScales copy_into(const Task& task, const Network& network, const nn::Model& model) const;

 private:
  void adopt_foreign_rows(const Task& task, const Network& network, bool has_output,
                          RateScales& rate_scales) const;
  bool copy_weights(const Task& task, const Network& network, const nn::Model& model) const;

  nn::Path path_;
  VectorFile file_;
  bool goes_on_;
  bool spares_old_words_;
  std::vector<Phrases> phrases_;
};

}  // namespace models
