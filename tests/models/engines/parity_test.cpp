// One config, both engines. A whole fused run is replayed on the layer graph's own examples, layers
// and optimizer, and must give the same loss and weights. Each intended difference is written out
// here and numbered as in docs/word2vec.md, "Where the fused trainer differs". The last,
// clipping, needs longer steps than these, and is in kernel_test.cpp.
#include <set>

#include "models/engines/fused/chunks.hpp"
#include "models/engines/fused/planner.hpp"
#include "models/engines/fused/schedule.hpp"
#include "tests/models/runs.hpp"
#include "tests/support/simd.hpp"

using namespace testing;
using models::Training;
using nn::Id;
using nn::Index;

namespace {

class Replay {
 public:
  Replay(Training& graph, const models::Plan& any)
      : graph_(graph),
        is_cbow_(graph.config().model.type == "cbow"),
        together_(any.windows_per_step),
        block_(any.windows_per_block),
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

    // 3. A step has several windows of a block: neighbours in skip-gram, and in CBOW far apart.
    const Index count = std::ssize(windows);
    const Index steps = nn::divide_up(block_, together_);
    Index draw = 0;
    for (Index first = 0; first < count; first += block_) {
      const Index size = std::min(block_, count - first);
      std::vector<std::vector<nn::Tensors>> by_step(steps);
      for (Index w = 0; w < size; ++w)
        by_step[is_cbow_ ? w % steps : w / together_].push_back(windows[first + w]);
      for (const auto& chosen : by_step) {
        if (!chosen.empty()) take_step(chosen, draw++, noise, rate);
      }
      end_block(std::span(windows).subspan(first, size));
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

  // The output rows learn in parts, which shows only where a row is drawn twice. Skip-gram takes
  // eight at a time, with the centres among the first. CBOW takes the centres, and then sixteen at
  // a time. The input side's changes wait in `changes_`, by word.
  void take_step(const std::vector<nn::Tensors>& windows, Index step, nn::Random noise,
                 float rate) {
    nn::Model& model = graph_.model();
    model.optimizer().learning_rate = rate;
    const nn::Variables tables{changes_, graph_.network().output_table.weight};
    const Index negatives = graph_.config().model.negatives.value_or(0);
    nn::Tensors total{nn::Tensor::zeros(tables[0].shape()), {}};
    const Index first_part = negatives == 0 ? 100 : is_cbow_ ? 1 : 9 - std::ssize(windows);
    for (models::Range part{0, first_part}; part.first <= negatives;
         part = {part.last, part.last + (is_cbow_ ? 16 : 8)}) {
      total[1] = nn::Tensor::zeros(tables[1].shape());
      for (const nn::Tensors& inputs : windows) {
        // 5. In CBOW, every context word gets the whole gradient of their mean.
        const nn::Variable repeats = is_cbow_ ? nn::sum(inputs[0]) : nn::Variable(1.0F);
        const nn::Variable words = is_cbow_ ? nn::sum(inputs[0], 1) / repeats : inputs[0];
        // 6. CBOW's contexts are all added up before their block, and do not see its changes.
        const nn::Variable seen = is_cbow_ ? changes_ - changes_.value() : changes_;
        const nn::Variable hidden =
            model.trace(inputs)[model.steps().back().inputs[0]] + nn::matmul(words, seen);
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

  // 7. Each row of a word's bag gets the word's whole change, after the block. For a bag of one in
  // skip-gram, that is the same as at once.
  // 8. A word in many of the block's contexts, or a row in many of its bags, gets only a share.
  void end_block(std::span<const nn::Tensors> windows) {
    const Index words = graph_.task().words();
    std::vector<float> contexts(words);
    std::set<Id> used;
    for (const nn::Tensors& inputs : windows) {
      for (const Id word : inputs[0].entries()->columns) ++contexts[word];
      for (const nn::Tensor& input : inputs)
        used.insert(input.entries()->columns.begin(), input.entries()->columns.end());
    }
    const nn::Variable& table = graph_.network().input_table.weight;
    nn::Entries members = graph_.corpus().bags().of_words();
    std::vector<float> bags(table.shape()[0]);
    for (const Id word : used) {
      for (Index i = members.starts[word]; i < members.starts[word + 1]; ++i)
        ++bags[members.columns[i]];
    }
    const auto share = [](float most, float uses) { return most / std::max(uses, most); };
    for (Id word = 0; word < words; ++word) {
      for (Index i = members.starts[word]; i < members.starts[word + 1]; ++i) {
        members.weights[i] = share(models::most_bags_per_row, bags[members.columns[i]]) *
                             (is_cbow_ ? share(models::most_contexts_per_row, contexts[word]) : 1);
      }
    }
    const nn::Variable spread =
        nn::matmul(nn::transpose(nn::Tensor({words, table.shape()[0]}, members)), changes_);
    table.assign((table + spread).value());
    changes_.assign(nn::Tensor::zeros(changes_.shape()));
  }

  Training& graph_;
  bool is_cbow_;
  Index together_;
  Index block_;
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
    const models::Schedule schedule(fused.task(), chunks, 1, *fused.config().training.workers);
    workers = schedule.workers;
    rounds = schedule.rounds;
    REQUIRE(workers > 1);
  }
  REQUIRE(chunks.length() * workers > 64);
  Merged input(graph.network().input_table.weight);
  Merged output(graph.network().output_table.weight);
  std::vector<double> losses;
  for (Index epoch = 0; epoch < *fused.config().training.epochs; ++epoch) {
    Replay replay(graph, planner.plan({}, 0));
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
  REQUIRE(Training(config).config().model.negatives == 16);
  check_parity(config);
}

// The chunks of the runs above are shorter than a block.
TEST_CASE("they do so over several whole blocks, on every instruction set") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow");
  const Changes more = GENERATE(Changes{}, Changes{"model.subwords=true"},
                                Changes{"model.window=40"}, Changes{"model.whole_line=true"});
  // Skip-gram cuts a step of more than 24 words in two, which the replay does not.
  if (type == "skip_gram" && !more.empty() && more[0] != "model.subwords=true") return;
  INFO(type << " " << nn::join(more));
  const auto config = changed(on_file(scratch.write("text", topic_text(200, 500, 50)),
                                      {"model.type=" + type, "model.dimensions=16",
                                       "training.subsample=0", "training.optimizer=sgd"}),
                              more);
  Training graph(config);
  const nn::Variables tables{graph.network().input_table.weight,
                             graph.network().output_table.weight};
  for (Index i = 0; i < 2; ++i)
    tables[i].assign(nn::random_normal(tables[i].shape(), nn::Random(i), 0.3F));
  const nn::Tensors start{tables[0].value(), tables[1].value()};

  const models::Planner planner(graph.task(), *models::fused_recipe(type));
  const models::Range chunk{30, 700};
  models::Plan plan = planner.plan(chunk, 0);
  plan.longest_step = INFINITY;
  REQUIRE(plan.windows_of_block(2).size() > 0);
  REQUIRE(plan.windows_per_step >= (type == "cbow" ? 16 : 3));
  Replay replay(graph, plan);
  replay.train(chunk, 0, planner.noise_stream(chunk, 0), 0.02F);
  CHECK(gap(tables[0].value(), start[0]) > 0.05);
  on_every_simd_target([&] {
    nn::Tensors fused = start;
    const auto losses =
        run_plan(plan, {{fused[0].edit().data()}, {fused[1].edit().data()}, 16}, 0.02F);
    CHECK(losses.loss == Approx(replay.loss_sum).epsilon(1e-5));
    for (Index i = 0; i < 2; ++i) CHECK(gap(fused[i], tables[i].value()) < 1e-4);
  });
}
