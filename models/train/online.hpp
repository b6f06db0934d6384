// A model that is trained a text at a time, and whose user may change its vectors in between.
#pragma once

#include "models/training.hpp"

namespace models {

/// After it has been set up, a call costs what its text does, however large the model is. The user
/// keeps the vectors, in a matrix that starts as `starting_vectors` and is handed to each call.
class OnlineTraining : public Training {
 public:
  /// The options' `scan` is the first text.
  OnlineTraining(const Config& config, const TrainingOptions& options);

  /// Can be taken once.
  nn::Tensor take_starting_vectors() { return std::move(starting_vectors_); }

  struct Pass {
    Range epochs;  ///< Those to train now, out of `all_epochs`, over which the rate falls.
    Index all_epochs;
    Index earlier_epochs;  ///< Before all of those.
    double learning_rate;
    double final_learning_rate;
    int threads;
  };

  /// Returns the sum of the losses and the number of examples, for each epoch that it finished.
  /// Only the vectors of the text's words change, also if `keep_going` stops it.
  std::vector<std::pair<double, Index>> train(const std::shared_ptr<const Scan>& text,
                                              const Pass& pass, std::span<float> vectors,
                                              const std::function<bool()>& keep_going);

  /// For the end of a model's first training: gives zeros to the words that nothing trained, and
  /// returns why the vectors should not be trusted, if there is a reason.
  std::string judge(std::span<float> vectors);

  /// Gives up the room that the last text takes.
  void forget_text();

  TrainedModel result_with(std::span<const float> vectors);

 private:
  void take_text(const Scan& text);
  void take_edits(std::span<const Id> words, std::span<const float> vectors);
  void write_vectors(std::span<float> vectors);

  nn::Tensor starting_vectors_;
  Index width_;
  std::weak_ptr<const Scan> text_;
  std::vector<float> word_rates_;
  std::vector<std::uint64_t> checksums_;  // Of each vector as it was last seen, to find the edits.
  std::vector<bool> is_edited_;
  bool has_learned_ = false;
};

}  // namespace models
