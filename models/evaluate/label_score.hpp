// How often a classifier is right.
#pragma once

#include "models/query/classifier.hpp"

namespace models {

struct LabelScore {
  /// `records` must have been read with their labels. One that the model lacks is always a miss.
  LabelScore(const Classifier& model, const Scan& records);

  struct OfLabel {
    std::string label;
    Index texts = 0;      ///< That have it.
    Index predicted = 0;  ///< That were given it.
    Index right = 0;
    double f1() const {
      return 2.0 * static_cast<double>(right) / static_cast<double>(texts + predicted);
    }
  };
  struct Confusion {
    std::string label;
    std::string predicted;
    Index texts;
  };

  Index texts;
  double accuracy = 0;
  double macro_f1 = 0;            ///< The mean over `labels`.
  double commonest_accuracy = 0;  ///< The same two of always naming training's commonest label.
  double commonest_macro_f1 = 0;
  std::vector<OfLabel> labels;        ///< Those that a text has or was given.
  std::vector<Confusion> confusions;  ///< The commonest first.
  std::vector<std::string> unknown;   ///< The labels that the model lacks.
};

}  // namespace models
