// Whether a run has learned anything.
#pragma once

#include "models/corpus/corpus.hpp"
#include "nn/train/model.hpp"

namespace models {

/// The loss of a fixed sample of the examples, before and after the training. The history cannot
/// tell this: it has no value for the start, and each of its epochs has other examples.
class LossProbe {
 public:
  LossProbe(const nn::Model& untrained, const nn::Dataset& examples);

  /// A sentence if the loss never left its start, or rose; else nothing.
  std::string verdict(const nn::Model& trained, const nn::History& history, double rate,
                      bool was_trained) const;

 private:
  double loss(const nn::Model& model) const;

  nn::Batch sample_;
  double start_ = NAN;
};

}  // namespace models
