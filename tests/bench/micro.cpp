// The parts of a training step, one at a time. The sizes are those of the Sherlock model.
#include <benchmark/benchmark.h>

#include "models/corpus/builder.hpp"
#include "models/engines/fused/kernel.hpp"
#include "nn/cpu/product.hpp"
#include "nn/nn.hpp"

namespace {

using nn::Index;

constexpr Index words = 8756;
constexpr Index width = 300;
constexpr Index batch = 1024;

std::vector<nn::Id> random_ids(Index count, Index below, nn::Random& random) {
  std::vector<nn::Id> ids(count);
  for (nn::Id& id : ids) id = static_cast<nn::Id>(random.below(below));
  return ids;
}

void count_operations(benchmark::State& state, double each) {
  state.counters["FLOP/s"] = {each, benchmark::Counter::kIsIterationInvariantRate};
}

void training_step(benchmark::State& state) {
  nn::Random random;
  const nn::Symbols pair{nn::Input(words), nn::Input(words)};
  const auto hidden = nn::Dropout(0.4F)(nn::Dense(width, "tanh")(nn::Concatenate()(pair)));
  nn::Model model(pair, nn::Dense(words, "softmax")(hidden));
  model.compile(nn::Adam(), nn::CategoricalCrossEntropy(), {.metrics = {"accuracy"}});
  const auto draw = [&] { return nn::one_hot(random_ids(batch, words, random), words); };
  const nn::Dataset data({draw(), draw()}, draw());
  model.fit(data, {.batch_size = batch});
  for ([[maybe_unused]] auto _ : state) model.fit(data, {.batch_size = batch});
}

// The backward pass of T slices should cost T.
void slices(benchmark::State& state) {
  const auto x = nn::Variable::tracked(nn::random_normal({32, state.range(0), 128}, nn::Random(1)));
  nn::Variable total = 0;
  for (const nn::Variable& step : unstack(x, 1)) total = total + sum(step);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(nn::gradients(total, {x}));
}

// Reading and counting the text that $WORDLOOM_TEXT names, on this many threads.
void reading(benchmark::State& state) {
  const char* path = std::getenv("WORDLOOM_TEXT");
  if (path == nullptr) return state.SkipWithError("set WORDLOOM_TEXT to a corpus");
  const nn::Threads threads(static_cast<int>(state.range(0)));
  for ([[maybe_unused]] auto _ : state) {
    models::CorpusBuilder builder({.path = path});
    builder.read();
    const models::Corpus corpus(std::move(builder).finish(), {.min_count = 5});
    state.counters["tokens"] = static_cast<double>(corpus.tokens().read);
  }
}

// The floor under a training step.
void three_products(benchmark::State& state) {
  const nn::Tensor hidden = nn::random_normal({batch, width}, nn::Random(1));
  const nn::Tensor kernel = nn::random_normal({width, words}, nn::Random(2));
  std::vector<float> out(width * words);
  const nn::MatrixView h{hidden.values().data(), batch, width};
  const nn::MatrixView w{kernel.values().data(), width, words};
  nn::Tensor scores = nn::Tensor::full({batch, words}, 0);
  const nn::MatrixView z{scores.values().data(), batch, words};
  for ([[maybe_unused]] auto _ : state) {
    nn::multiply(h, w, scores.edit().data());
    nn::multiply(z, w.transposed(), out.data());
    nn::multiply(h.transposed(), z, out.data());
  }
  count_operations(state, 6.0 * batch * width * words);
}

void softmax_loss(benchmark::State& state) {
  nn::Random random;
  const auto logits = nn::Variable::tracked(nn::random_normal({batch, words}, random));
  const nn::Tensor targets = nn::one_hot(random_ids(batch, words, random), words);
  for ([[maybe_unused]] auto _ : state)
    nn::gradients(nn::mean(nn::softmax_cross_entropy(logits, targets)), {logits});
}

void adam(benchmark::State& state) {
  const auto weight = nn::Variable::tracked(nn::random_normal({3 * words, width}, nn::Random(1)));
  const nn::Tensor gradient = nn::random_normal(weight.shape(), nn::Random(2));
  const auto optimizer = nn::Adam();
  for ([[maybe_unused]] auto _ : state) optimizer->apply({gradient}, {weight});
}

// A step should cost about the same whatever the number of rows.
void embedding_step(benchmark::State& state,
                    const std::function<std::shared_ptr<nn::Optimizer>()>& optimizer) {
  const Index rows = state.range(0);
  nn::Random random;
  nn::Model model =
      nn::Sequential(nn::Input(4), {nn::Embedding(rows, 64), nn::RaggedAverage(), nn::Dense(1)});
  model.compile(optimizer(), nn::MeanSquaredError());
  const auto step = [&](Index size) {
    model.fit(nn::ids(random_ids(4 * size, rows, random), {size, 4}), nn::Tensor::full({size}, 1),
              {.batch_size = 256});
  };
  step(4096);  // Touches the optimizer's state.
  for ([[maybe_unused]] auto _ : state) step(256);
}

// word2vec's kernel at 100 dimensions, 6 context words and 5 negatives, on a table of this many
// rows.
void fused_steps(benchmark::State& state, bool average) {
  constexpr int windows = 9'000;
  const Index rows = state.range(0);
  nn::Random random;
  models::Plan plan;
  plan.windows.tokens = random_ids(windows + 6, rows, random);
  plan.averages = average;
  plan.windows_per_step =
      average ? models::most_cbow_windows_per_step : models::skip_gram_windows_per_step;
  for (int i = 0; i < windows; ++i) plan.windows.list.push_back({i, i + 3, i + 7});
  for (Index step = 0; step < plan.steps_needed(); ++step)
    plan.starts.push_back(plan.starts.back() + plan.windows_of(step).count + 5);
  plan.rows = random_ids(plan.starts.back(), rows, random);
  const Index stride = models::padded(100);
  nn::Tensor input = nn::random_normal({rows, stride}, random, 0.01F);
  nn::Tensor output = input;
  const models::Tables tables{{input.edit().data()}, {output.edit().data()}, 100};
  for ([[maybe_unused]] auto _ : state) models::run_plan(plan, tables, 1e-4F);
  state.SetItemsProcessed(state.iterations() * windows);
  count_operations(state, 6.0 * 100 * (average ? 6 : 8 * 3) * windows);
}

BENCHMARK(slices)->Arg(64)->Arg(512)->Unit(benchmark::kMillisecond);
BENCHMARK(reading)->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(training_step)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(three_products)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(softmax_loss)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(adam)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(embedding_step, sgd, [] { return nn::SGD(); })
    ->Arg(10'000)
    ->Arg(1'000'000)
    ->UseRealTime();
BENCHMARK_CAPTURE(embedding_step, adagrad, [] { return nn::Adagrad(); })
    ->Arg(10'000)
    ->Arg(1'000'000)
    ->UseRealTime();
BENCHMARK_CAPTURE(embedding_step, lazy_adam, [] { return nn::Adam({.lazy = true}); })
    ->Arg(10'000)
    ->Arg(1'000'000)
    ->UseRealTime();
BENCHMARK_CAPTURE(fused_steps, skip_gram, false)->Arg(500)->Arg(60'000);
BENCHMARK_CAPTURE(fused_steps, cbow, true)->Arg(500)->Arg(60'000);

}  // namespace
