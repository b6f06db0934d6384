// One config, both engines. A whole fused run is replayed on the layer graph's own examples, layers
// and optimizer, and must give the same loss and weights. Each intended difference is written out
// here and numbered as in docs/word2vec.md, "Where the fused trainer differs". The seventh,
// clipping, needs longer steps than these, and is in kernel_test.cpp.
#include "models/engines/fused/chunks.hpp"
#include "models/engines/fused/planner.hpp"
#include "tests/models/runs.hpp"

using namespace testing;
using models::Training;
using nn::Id;
using nn::Index;

namespace {

class Replay {
 public:
  Replay(Training& graph, bool is_cbow)
      : graph_(graph),
        is_cbow_(is_cbow),
        layer_(dynamic_cast<nn::SampledLayer&>(*graph.network().output->layer)) {}

  // 1. A step goes down the sum of its examples' losses, at its chunk's rate.
  void train(models::Range chunk, Index epoch, nn::Random noise, float rate) {
    const nn::Batch all = models::task_examples(graph_.task(), chunk).load(0, epoch);
    std::vector<nn::Tensors> windows;
    Index next = 0;
    for (const auto window :
         models::WindowGenerator(graph_.corpus(), graph_.config()).windows(chunk, epoch).list) {
      nn::Tensors inputs = all.slice(next, is_cbow_ ? 1 : window.last - window.first - 1).inputs;
      next += inputs[0].shape()[0];
      // 2. Skip-gram reads each pair the other way round.
      if (!is_cbow_) std::swap(inputs[0], inputs[1]);
      windows.push_back(inputs);
    }
    REQUIRE(next == all.size());

    // 3. With negative sampling a step has three windows: in CBOW, one from each third of the
    // chunk.
    const Index count = std::ssize(windows);
    const Index together = graph_.config().model.negatives ? 3 : 1;
    const Index part = count / together;
    for (Index step = 0; step * together < count; ++step) {
      std::vector<nn::Tensors> chosen;
      for (Index w = 0; w < together && step * together + w < count; ++w)
        chosen.push_back(windows[is_cbow_ && step < part ? w * part + step : step * together + w]);
      take_step(chosen, step, noise, rate);
      if ((step + 1) % models::steps_per_bag_sum == 0 || (step + 1) * together >= count)
        change_bags();
    }
  }

  double loss_sum = 0;
  double examples = 0;

 private:
  // 4. The examples of one step share their negative samples.
  nn::Samples samples(const std::vector<Id>& targets, Index draw, nn::Random noise) {
    const nn::Samples drawn = layer_.samples_for(std::vector(draw + 1, targets[0]), noise);
    const std::vector shared(targets.size(), draw);
    return {nn::take(drawn.rows, shared), nn::take(drawn.labels, shared)};
  }

  // The input side's changes wait in `changes_`, by word.
  void take_step(const std::vector<nn::Tensors>& windows, Index step, nn::Random noise,
                 float rate) {
    nn::Model& model = graph_.model();
    const nn::Variables tables{changes_, graph_.network().output_table.weight};
    nn::Tensors total{nn::Tensor::zeros(tables[0].shape()), nn::Tensor::zeros(tables[1].shape())};
    for (const nn::Tensors& inputs : windows) {
      // 5. In CBOW, every context word gets the whole gradient of their mean.
      const nn::Variable repeats = is_cbow_ ? nn::sum(inputs[0]) : nn::Variable(1.0F);
      const nn::Variable words = is_cbow_ ? nn::sum(inputs[0], 1) / repeats : inputs[0];
      const nn::Variable hidden =
          model.trace(inputs)[model.steps().back().inputs[0]] + nn::matmul(words, changes_);
      const nn::Variable loss =
          sum(nn::samples_loss(hidden, tables[1], samples(nn::argmax(inputs[1]), step, noise)));
      const auto slopes = nn::gradients(loss, tables);
      total = {(total[0] + slopes[0] * repeats).value(), (total[1] + slopes[1]).value()};
      loss_sum += loss.value().item();
      examples += static_cast<double>(hidden.shape()[0]);
    }
    model.optimizer().learning_rate = rate;
    model.optimizer().apply(total, tables);
  }

  // 6. Each row of a word's bag gets the word's whole change, every so many steps. For a bag of one
  // that is the same as at once.
  void change_bags() {
    const nn::Variable& table = graph_.network().input_table.weight;
    nn::Variable spread = changes_;
    if (const auto& subwords = graph_.corpus().subwords()) {
      nn::Entries members = subwords->bags;
      std::ranges::fill(members.weights, 1.0F);
      spread = nn::matmul(
          nn::transpose(nn::Tensor({graph_.task().words(), table.shape()[0]}, members)), changes_);
    }
    table.assign((table + spread).value());
    changes_.assign(nn::Tensor::zeros(changes_.shape()));
  }

  Training& graph_;
  bool is_cbow_;
  nn::SampledLayer& layer_;
  nn::Variable changes_ = nn::Variable::tracked(
      nn::Tensor::zeros({graph_.task().words(), *graph_.config().model.dimensions}));
};

}  // namespace

TEST_CASE("both engines take the same windows, samples, loss and steps from one config") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow");
  const std::string output = GENERATE("negative_sampling", "hierarchical_softmax");
  const bool subwords = GENERATE(false, true);
  INFO(type << " " << output << " " << subwords);
  auto config =
      on_file(scratch.write("text", topic_text(180, 12, 40, 2)),
              {"model.type=" + type, "model.output=" + output, "model.window=4",
               "training.epochs=2", "training.subsample=0.01", "training.learning_rate=0.025"});
  if (output == "negative_sampling")
    config.model.negatives = 5;  // So that a step has 8 output rows.
  if (subwords) config = changed(config, {"model.subwords=true", "model.min_ngram=2"});
  Training fused(config);
  Training graph(changed(config, {"training.optimizer=sgd"}));
  REQUIRE(fused.engine().facts().name != graph.engine().facts().name);
  REQUIRE(same_weights(fused.model(), graph.model()));
  const nn::Tensor start = fused.vectors();
  fused.run();

  const models::Chunks chunks(fused.task(), {0, fused.corpus().size()});
  const models::Planner planner(fused.task(), *models::fused_recipe(type));
  REQUIRE(chunks.length() > 64);
  for (Index epoch = 0; epoch < 2; ++epoch) {
    Replay replay(graph, type == "cbow");
    for (Index position = 0; const models::Range chunk : chunks.of_epoch(epoch))
      replay.train(chunk, epoch, planner.noise_stream(chunk, epoch),
                   chunks.rate(epoch, position++));
    CHECK(replay.loss_sum / replay.examples ==
          Approx(fused.progress().history["loss"][epoch]).epsilon(1e-5));
  }
  CHECK(gap(fused.vectors(), start) > 0.3);
  for (const auto& [name, weight] : fused.model().weights()) {
    INFO(name);
    CHECK(gap(weight.value(), graph.model().weight(name).value()) < 1e-4);
  }
}
