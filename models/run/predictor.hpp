// Asking a saved model which word comes next.
#pragma once

#include "models/types/registry.hpp"
#include "nn/train/model.hpp"

namespace models {

class Predictor {
 public:
  /// From an output folder of train, or its model.safetensors.
  explicit Predictor(const nn::Path& path);

  const Vocabulary& vocabulary() const { return vocabulary_; }

  /// What the run said to keep in mind about this model; or nothing.
  const std::string& caveat() const { return caveat_; }

  /// A text as training would have read it. A word that the model lacks is added to `unknown` and
  /// becomes the unknown word; if it has none, that is an error.
  std::vector<Id> read(std::string_view text, std::vector<std::string>& unknown) const;

  /// For each word, the logarithm of its probability after these.
  nn::Tensor next(std::span<const Id> words) const;

  /// Draws `count` words to follow these, each in the light of those before. The unknown word is
  /// never drawn.
  std::vector<Id> generate(std::vector<Id> words, Index count, nn::Random random,
                           float temperature) const;

 private:
  explicit Predictor(const nn::Safetensors& file);

  Config config_;
  nn::Graph network_;
  Vocabulary vocabulary_;
  Analyzer analyzer_;
  std::string caveat_;
};

}  // namespace models
