// One run, from a config to trained word vectors.
#pragma once

#include <memory>

#include "models/cluster.hpp"
#include "models/engine.hpp"
#include "models/training/graph_engine.hpp"
#include "models/training/snapshots.hpp"
#include "models/vectors/evaluation_sets.hpp"
#include "nn/safetensors.hpp"

namespace models {

/// The resolved config in a checkpoint or a model file.
Config stored_config(const nn::Safetensors& file);

class Training {
 public:
  /// Reads the corpus, resolves the config and builds the model. `reading` is told the tokens so
  /// far.
  explicit Training(Config config, Cluster cluster = {},
                    const std::function<void(Index)>& reading = {});
  Training(const Training&) = delete;
  Training& operator=(const Training&) = delete;

  /// Trains until the end and returns true, or until `keep_going` returns false. That is asked
  /// after every step, and may take a checkpoint.
  bool run(const std::function<bool()>& keep_going = [] { return true; });

  const Config& config() const { return config_; }
  const Corpus& corpus() const { return *corpus_; }
  Task task() const { return {config_, *corpus_}; }
  const nn::Progress& progress() const { return *progress_; }
  const Snapshots& snapshots() const { return snapshots_; }

  /// How much of the run is done, from 0 to 1.
  double share_done() const;

  const Engine& engine() const { return *engine_; }

  /// Null on the fused trainer.
  const GraphEngine* graph() const { return dynamic_cast<const GraphEngine*>(engine_.get()); }

  /// The network with its present weights. The fused trainer has one too.
  nn::Model& model();

  /// One row for each word.
  nn::Tensor vectors();

  /// What run.json says, apart from the config and the time.
  nn::Json summary() const;

  /// The contents of model.safetensors, with views of the weights.
  nn::Safetensors model_file();

  /// All that `resume` needs, with views of the weights.
  nn::Safetensors checkpoint();

  /// How the config and the corpus differ from those of a checkpoint or a model file.
  std::vector<std::string> changes_since(const nn::Safetensors& file) const;

  /// Continues from a checkpoint. If the config or the corpus has changed, the error says how.
  void resume(const nn::Safetensors& checkpoint);

 private:
  void end_epoch(nn::Progress& progress);
  std::string identity() const;

  Config config_;
  Cluster cluster_;
  std::optional<Analogies> analogies_;
  std::optional<WordPairs> pairs_;
  std::optional<Corpus> corpus_;
  std::optional<nn::Model> model_;
  std::unique_ptr<Engine> engine_;
  Snapshots snapshots_;
  nn::Progress resting_;
  nn::Progress* progress_ = &resting_;  // The engine's own while it runs.
  nn::Tensor final_vectors_;
  bool reproducible_ = false;  // All of it, what came before a checkpoint too.
};

}  // namespace models
