// One config, both engines. A whole fused run is replayed on the layer graph's own examples, layers
// and optimizer, and must give the same loss and weights. Each intended difference is written out
// here and numbered as in docs/word2vec.md, "Where the fused trainer differs". The seventh,
// clipping, needs longer steps than these, and is in kernel_test.cpp.
#include <set>

#include "models/engines/fused/chunks.hpp"
#include "models/engines/fused/planner.hpp"
#include "models/engines/fused/schedule.hpp"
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
  nn::Samples samples(const std::vector<Id>& targets, Index draw, nn::Random noise,
                      models::Range part) {
    const nn::Samples drawn = layer_.samples_for(std::vector(draw + 1, targets[0]), noise);
    const auto of = [&](const nn::Tensor& all) {
      const Index count = std::min(part.last, all.columns()) - part.first;
      return nn::slice(nn::take(all, std::vector(targets.size(), draw)), 1, part.first, count)
          .value();
    };
    return {of(drawn.rows), of(drawn.labels)};
  }

  // The output rows learn eight at a time, and the three centres are among the first eight. That
  // shows only where a row is drawn twice. The input side's changes wait in `changes_`, by word.
  void take_step(const std::vector<nn::Tensors>& windows, Index step, nn::Random noise,
                 float rate) {
    nn::Model& model = graph_.model();
    model.optimizer().learning_rate = rate;
    const nn::Variables tables{changes_, graph_.network().output_table.weight};
    const Index negatives = graph_.config().model.negatives.value_or(0);
    nn::Tensors total{nn::Tensor::zeros(tables[0].shape()), {}};
    for (models::Range part{0, negatives > 0 ? 6 : 100}; part.first <= negatives;
         part = {part.last, part.last + 8}) {
      total[1] = nn::Tensor::zeros(tables[1].shape());
      for (const nn::Tensors& inputs : windows) {
        // 5. In CBOW, every context word gets the whole gradient of their mean.
        const nn::Variable repeats = is_cbow_ ? nn::sum(inputs[0]) : nn::Variable(1.0F);
        const nn::Variable words = is_cbow_ ? nn::sum(inputs[0], 1) / repeats : inputs[0];
        const nn::Variable hidden =
            model.trace(inputs)[model.steps().back().inputs[0]] + nn::matmul(words, changes_);
        const nn::Variable loss = sum(
            nn::samples_loss(hidden, tables[1], samples(nn::argmax(inputs[1]), step, noise, part)));
        const auto slopes = nn::gradients(loss, tables);
        total = {(total[0] + slopes[0] * repeats).value(), (total[1] + slopes[1]).value()};
        loss_sum += loss.value().item();
        examples += part.first == 0 ? static_cast<double>(hidden.shape()[0]) : 0;
      }
      model.optimizer().apply({total[1]}, {tables[1]});
    }
    model.optimizer().apply({total[0]}, {tables[0]});
  }

  // 6. Each row of a word's bag gets the word's whole change, every so many steps. For a bag of one
  // that is the same as at once.
  void change_bags() {
    const nn::Variable& table = graph_.network().input_table.weight;
    nn::Entries members = graph_.corpus().bags().of_words();
    std::ranges::fill(members.weights, 1.0F);
    const nn::Variable spread = nn::matmul(
        nn::transpose(nn::Tensor({graph_.task().words(), table.shape()[0]}, members)), changes_);
    table.assign((table + spread).value());
    changes_.assign(nn::Tensor::zeros(changes_.shape()));
  }

  Training& graph_;
  bool is_cbow_;
  nn::SampledLayer& layer_;
  nn::Variable changes_ = nn::Variable::tracked(
      nn::Tensor::zeros({graph_.task().words(), *graph_.config().model.dimensions}));
};

// One table of a deterministic run. Each worker trains a copy, and then they are merged by the rule
// of docs/engines.md, "Merging".
class Merged {
 public:
  explicit Merged(nn::Variable table) : table_(std::move(table)) {}

  // Takes the table as a worker's copy, of which it used these rows, and puts the old values back.
  void add_copy(const std::vector<Id>& rows) {
    for (const Id row : std::set(rows.begin(), rows.end())) copies_[row].push_back(table_.value());
    table_.assign(before_);
  }

  void merge(float rate) {
    const Index width = before_.columns();
    for (const auto& [row, copies] : std::exchange(copies_, {})) {
      std::vector<float> sum(width);
      float squares = 0;
      for (const nn::Tensor& copy : copies) {
        for (Index d = 0; d < width; ++d) {
          const float change = copy.row(row)[d] - before_.row(row)[d];
          sum[d] += change;
          squares += change * change;
        }
      }
      const float share =
          1 - 1 / std::clamp(squares / rate, 1.0F, static_cast<float>(copies.size()));
      for (Index d = 0; d < width; ++d) {
        float& momentum = momentum_[row * width + d];
        const float next = share * (momentum + share * sum[d]);
        table_.edit()[row * width + d] += sum[d] + std::exchange(momentum, next) - next;
      }
    }
    before_ = table_.value();
  }

 private:
  nn::Variable table_;
  nn::Tensor before_ = table_.value();
  std::vector<float> momentum_ = std::vector<float>(before_.size());
  std::map<Id, std::vector<nn::Tensor>> copies_;
};

// Returns the mean loss of each epoch.
std::vector<double> replay_run(const Training& fused, Training& graph) {
  const models::Chunks chunks(fused.task(), {0, fused.corpus().size()});
  const models::Planner planner(fused.task(), *models::fused_recipe(fused.config().model.type));
  Index workers = 1;
  Index rounds = 1;
  if (fused.config().training.workers) {
    const models::Schedule schedule(fused.task(), chunks, 1);
    workers = schedule.workers;
    rounds = schedule.rounds;
    REQUIRE(workers > 1);
  }
  REQUIRE(chunks.length() * workers > 64);
  Merged input(graph.network().input_table.weight);
  Merged output(graph.network().output_table.weight);
  std::vector<double> losses;
  for (Index epoch = 0; epoch < *fused.config().training.epochs; ++epoch) {
    Replay replay(graph, fused.config().model.type == "cbow");
    const std::vector<models::Range> order = chunks.of_epoch(epoch);
    for (Index round = 0; round < nn::divide_up(chunks.count(), workers) * rounds; ++round) {
      const Index first = round / rounds * workers;
      for (Index chunk = first; chunk < std::min(first + workers, chunks.count()); ++chunk) {
        const models::Range piece =
            order[chunk].piece(round % rounds, nn::divide_up(chunks.length(), rounds));
        replay.train(piece, epoch, planner.noise_stream(piece, epoch), chunks.rate(epoch, first));
        models::Plan plan = planner.plan(piece, epoch);
        input.add_copy(plan.input_rows());
        output.add_copy(plan.rows);
      }
      input.merge(chunks.rate(epoch, first));
      output.merge(chunks.rate(epoch, first));
    }
    losses.push_back(replay.loss_sum / replay.examples);
  }
  return losses;
}

void check_parity(const models::Config& config) {
  Training fused(config);
  Training graph(changed(config, {"training.optimizer=sgd", "training.lanes=null"}));
  REQUIRE(fused.engine().facts().name != graph.engine().facts().name);
  REQUIRE(same_weights(fused.model(), graph.model()));
  const nn::Tensor start = fused.vectors();
  fused.run();
  for (Index epoch = 0; const double loss : replay_run(fused, graph))
    CHECK(loss == Approx(fused.progress().history["loss"][epoch++]).epsilon(1e-5));
  CHECK(gap(fused.vectors(), start) > 0.3);
  for (const auto& [name, weight] : fused.model().weights()) {
    INFO(name);
    CHECK(gap(weight.value(), graph.model().weight(name).value()) < 1e-4);
  }
}

}  // namespace

TEST_CASE("both engines take the same windows, samples, loss and steps from one config") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow");
  const std::string output = GENERATE("negative_sampling", "hierarchical_softmax");
  const Changes more = GENERATE(Changes{}, Changes{"model.subwords=true", "model.min_ngram=2"},
                                Changes{"training.deterministic=true", "training.lanes=3"});
  INFO(type << " " << output << " " << nn::join(more));
  check_parity(changed(
      on_file(scratch.write("text", topic_text(180, 12, 40, 2)),
              {"model.type=" + type, "model.output=" + output, "model.window=4",
               "training.epochs=2", "training.subsample=0.01", "training.learning_rate=0.025"}),
      more));
}

TEST_CASE("they do so for the default model too") {
  const Scratch scratch;
  models::Config config;
  config.corpus.path = scratch.write("text", topic_text(180, 60, 40, 2)).string();
  // The layer graph has other defaults for how long and how fast it learns.
  config = changed(config, {"training.epochs=3", "training.learning_rate=0.05"});
  REQUIRE(Training(config).config().model.negatives == 13);
  check_parity(config);
}
