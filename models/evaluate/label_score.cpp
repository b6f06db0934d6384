#include "models/evaluate/label_score.hpp"

#include <map>

namespace models {

LabelScore::LabelScore(const Classifier& model, const Scan& records)
    : texts(std::ssize(records.labels)) {
  if (texts == 0) throw nn::Error("there are no labelled texts to score");
  std::map<std::pair<std::string, std::string>, Index> outcomes;
  Index record = 0;
  model.predict_each(records, [&](std::span<const float> shares, Index /*words*/) {
    const Index best = std::ranges::max_element(shares) - shares.begin();
    ++outcomes[{records.labels.at(record++), std::string(model.labels().word(best))}];
  });

  std::map<std::string, OfLabel> all;
  for (const auto& [names, count] : outcomes) {
    const auto& [label, predicted] = names;
    all[label].texts += count;
    all[predicted].predicted += count;
    if (label == predicted) all[label].right = count;
    if (label != predicted) confusions.push_back({label, predicted, count});
  }
  Index present = 0;
  for (auto& [name, one] : all) {
    one.label = name;
    labels.push_back(one);
    accuracy += static_cast<double>(one.right);
    macro_f1 += one.f1() / static_cast<double>(all.size());
    present += one.texts > 0 ? 1 : 0;
    if (!model.labels().find(name)) unknown.push_back(name);
  }
  if (std::ssize(unknown) == present)
    throw nn::Error("the texts have the labels {:.100}, and the model only {:.100}",
                    nn::join(unknown),
                    nn::join({model.labels().words().begin(), model.labels().words().end()}));
  accuracy /= static_cast<double>(texts);
  const Index commonest = all[std::string(model.labels().word(0))].texts;
  commonest_accuracy = static_cast<double>(commonest) / static_cast<double>(texts);
  commonest_macro_f1 = OfLabel{"", commonest, texts, commonest}.f1() / static_cast<double>(present);
  std::ranges::sort(labels, {},
                    [](const OfLabel& one) { return std::pair(-one.texts, one.label); });
  std::ranges::sort(confusions, {}, [](const Confusion& one) {
    return std::tuple(-one.texts, one.label, one.predicted);
  });
}

}  // namespace models
