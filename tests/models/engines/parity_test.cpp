// One config, both engines. A whole fused run is replayed on the layer graph's own examples, layers
// and optimizer, and must give the same loss and weights. Each intended difference is written out
// here and numbered as in docs/word2vec.md, "Where the fused trainer differs".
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

  // 1. There is a step for each window, at its chunk's rate, down the sum of its examples' losses.
  void train(models::Range chunk, Index epoch, nn::Random noise, float rate) {
    const nn::Batch all = models::task_examples(graph_.task(), chunk).load(0, epoch);
    const auto windows =
        models::WindowGenerator(graph_.corpus(), graph_.config()).windows(chunk, epoch).list;
    Index next = 0;
    for (Index position = 0; position < std::ssize(windows); ++position) {
      const Index context = windows[position].last - windows[position].first - 1;
      nn::Tensors inputs = all.slice(next, is_cbow_ ? 1 : context).inputs;
      next += inputs[0].shape()[0];
      // 2. Skip-gram reads each pair the other way round.
      if (!is_cbow_) std::swap(inputs[0], inputs[1]);
      // 4. In CBOW, each draw of negative samples serves two windows, 16 apart.
      const Index draw = is_cbow_ ? position / 32 * 16 + position % 16 : position;
      // 5. In CBOW, every context row gets the whole gradient of their mean.
      step(inputs, samples(nn::argmax(inputs[1]), draw, noise), rate, is_cbow_ ? context : 1);
    }
    REQUIRE(next == all.size());
  }

  double loss_sum = 0;
  double examples = 0;

 private:
  // 3. The examples of one window share their negative samples.
  nn::Questions samples(const std::vector<Id>& targets, Index draw, nn::Random noise) {
    const nn::Questions drawn = layer_.ask(std::vector(draw + 1, targets[0]), noise);
    const std::vector shared(targets.size(), draw);
    return {nn::take(drawn.rows, shared), nn::take(drawn.answers, shared)};
  }

  void step(const nn::Tensors& inputs, const nn::Questions& questions, float rate,
            Index input_factor) {
    nn::Model& model = graph_.model();
    const nn::Variables tables{graph_.network().input_table.weight,
                               graph_.network().output_table.weight};
    const nn::Variable hidden = model.trace(inputs)[model.steps().back().inputs[0]];
    const nn::Variable loss = sum(nn::questions_loss(hidden, tables[1], questions));
    auto slopes = nn::gradients(loss, tables);
    slopes[0] = (slopes[0] * nn::Variable(static_cast<float>(input_factor))).value();
    model.optimizer().learning_rate = rate;
    model.optimizer().apply(slopes, tables);
    loss_sum += loss.value().item();
    examples += static_cast<double>(hidden.shape()[0]);
  }

  Training& graph_;
  bool is_cbow_;
  nn::SampledLayer& layer_;
};

}  // namespace

TEST_CASE("both engines take the same windows, samples, loss and steps from one config") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow");
  const std::string output = GENERATE("negative_sampling", "hierarchical_softmax");
  INFO(type << " " << output);
  const auto config = on_file(scratch.write("text", topic_text(180, 12, 40, 2)),
                              {"model.type=" + type, "model.output=" + output, "model.window=4",
                               "training.epochs=2", "training.subsample=0.01"});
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
