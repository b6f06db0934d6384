// Setting up and judging runs of the real trainer.
#pragma once

#include "models/model_type.hpp"
#include "models/models.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/topics.hpp"

namespace testing {

using Changes = std::vector<std::string>;

inline models::Config changed(models::Config config, const Changes& changes) {
  for (const std::string& change : changes)
    config.set(change.substr(0, change.find('=')), change.substr(change.find('=') + 1));
  return config;
}

/// A config of configs/, with changes such as "model.window=3".
inline models::Config shipped(const std::string& name, const Changes& changes = {}) {
  return changed(models::Config::load(source_file("configs/" + name + ".json")), changes);
}

/// A small, quick skip-gram run on a file.
inline models::Config on_file(const nn::Path& corpus, const Changes& changes = {}) {
  return changed(changed({}, {"corpus.path=" + corpus.string(), "model.type=skip_gram",
                              "model.dimensions=12", "training.epochs=3"}),
                 changes);
}

inline nn::Tensor trained_vectors(const models::Config& config) {
  models::Training training(config);
  training.run();
  return training.vectors();
}

/// The share of a topic_text's words whose nearest neighbour is of their own topic.
inline double topic_purity(models::Training& training) {
  const nn::Tensor rows = training.vectors();
  const models::WordVectors vectors(training.corpus().vocabulary(), rows.values(), rows.columns());
  double right = 0;
  for (nn::Index i = 0; i < vectors.size(); ++i) {
    right += vectors.word(models::nearest(vectors, i, 1)[0].row)[0] == vectors.word(i)[0] ? 1 : 0;
  }
  return right / static_cast<double>(vectors.size());
}

}  // namespace testing
