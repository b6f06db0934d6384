// One model, two engines: the fused step is the gradient step that autodiff gives.
#include "models/engines/fused/kernel.hpp"

#include "models/engines/fused/merge.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/simd.hpp"

using namespace nn;
using testing::gap;

namespace {

constexpr Index words = 40;
constexpr float rate = 0.1F;

Tensor with_padding(const Tensor& table) {
  return concatenate(
             {table, Tensor::zeros({words, models::padded(table.columns()) - table.columns()})})
      .value();
}

// One step, with a window of each radius. Its rows are the windows' centres and then negative
// samples, or else a path with these turns.
void check_step(Index width, const std::vector<Id>& tokens, const std::vector<int>& radii,
                const std::vector<Id>& rows, bool averages, const std::vector<float>& turns = {}) {
  INFO(width << " wide, " << tokens.size() << " tokens, " << radii.size() << " windows, "
             << rows.size() << " output rows, averages " << averages);
  const float deviation = 1.5F / std::pow(static_cast<float>(width), 0.25F);
  const auto input = Variable::tracked(random_normal({words, width}, Random(1), deviation));
  const auto output = Variable::tracked(random_normal({words, width}, Random(2), deviation));

  const int size = static_cast<int>(tokens.size());
  const int count = static_cast<int>(radii.size());
  models::Plan plan{{tokens, {}}, averages, count, count, {0, std::ssize(rows)}, rows, turns};
  Variable expected_input = input;
  Variable expected_output = output;
  models::Losses expected;
  for (int w = 0; w < count; ++w) {
    const int centre = (size - count) / 2 + w;
    const models::Window window{std::max(centre - radii[w], 0), centre,
                                std::min(centre + radii[w] + 1, size)};
    plan.windows.list.push_back(window);
    std::vector<float> labels = turns;
    for (Index j = std::ssize(turns); j < std::ssize(rows); ++j)
      labels.push_back(j == w ? 1.0F : j < count || rows[j] == rows[w] ? 0.0F : -1.0F);
    std::vector<Id> context(tokens.begin() + window.first, tokens.begin() + window.last);
    context.erase(context.begin() + centre - window.first);

    const Variable gathered = gather(input, ids(context));
    const Variable hidden = averages ? mean(gathered, 0, true) : gathered;
    const Shape shape{hidden.shape()[0], std::ssize(rows)};
    const Samples samples{broadcast_to(ids(rows), shape).value(),
                          broadcast_to(Tensor({shape[1]}, labels), shape).value()};
    const Variable loss = sum(samples_loss(hidden, output, samples));
    const auto slopes = gradients(loss, {input, output});
    const float repeats = averages ? static_cast<float>(context.size()) : 1;
    expected_input = expected_input - rate * repeats * slopes[0];
    expected_output = expected_output - rate * slopes[1];
    expected += {loss.value().item(), shape[0]};
  }

  Tensor fused_input = with_padding(input.value());
  Tensor fused_output = with_padding(output.value());
  const auto losses = models::run_plan(
      plan, {{fused_input.edit().data()}, {fused_output.edit().data()}, width}, rate);
  CHECK(losses.examples == expected.examples);
  CHECK(losses.loss == Approx(expected.loss).epsilon(1e-5));
  CHECK(gap(fused_input, with_padding(expected_input.value())) < 1e-5);
  CHECK(gap(fused_output, with_padding(expected_output.value())) < 1e-5);
}

std::vector<Id> distinct(Index count, int seed) {
  const auto order = Random(seed).permutation(words);
  return {order.begin(), order.begin() + count};
}

}  // namespace

TEST_CASE("a fused step equals autodiff's at any width, context and number of samples") {
  testing::on_every_simd_target([] {
    Random random(1);
    for (int trial = 0; trial < 40; ++trial) {
      const Index width = std::array{1, 3, 17, 40, 100}[trial % 5];
      for (const bool averages : {false, true}) {
        std::vector<int> radii(1 + trial % (averages ? models::most_cbow_windows_per_step
                                                     : models::skip_gram_windows_per_step));
        for (int& radius : radii) radius = 1 + static_cast<int>(random.below(12));
        const Index count = std::ssize(radii);
        check_step(width, distinct(count + 2 + trial % (averages ? 22 : 20), ~trial), radii,
                   distinct(count + 1 + trial % 21, trial), averages);
      }
    }
  });
}

TEST_CASE("a row that is repeated gets all its changes, and a centre is not its own negative") {
  testing::on_every_simd_target([] {
    check_step(20, {3, 7, 3, 3, 3}, {2, 1}, {5, 9, 9, 3, 9}, false);
    check_step(20, {3, 7, 3, 3, 3}, {2, 1}, {5, 5, 9, 3, 9}, true);
    check_step(20, {3, 7, 3, 3, 3}, {2}, {5, 9, 5}, true);
  });
}

TEST_CASE("a step is clipped, and sooner where a word repeats") {
  testing::on_every_simd_target([] {
    // Four context words at a score of 0 make steps of rate / 2 each.
    const auto output_change = [](std::vector<Id> tokens, float limit) {
      Tensor input = Tensor::full({words, 16}, 1);
      Tensor output = Tensor::zeros({words, 16});
      models::Plan plan{{std::move(tokens), {{0, 0, 5}}}, false, 1, 1, {0, 1}, {0}};
      plan.longest_step = limit;
      models::run_plan(plan, {{input.edit().data()}, {output.edit().data()}, 16}, rate);
      return output.values()[0];
    };
    CHECK(output_change({0, 1, 2, 3, 4}, 0.3F) == Approx(2 * rate));
    CHECK(output_change({0, 1, 2, 3, 4}, 0.1F) == Approx(0.1));
    CHECK(output_change({0, 0, 0, 0, 0}, 0.3F) == Approx(0.3 / std::sqrt(5)));
  });
}

TEST_CASE("hierarchical softmax asks the fused step what it asks the layer") {
  std::vector<Index> counts(words);
  for (Index i = 0; i < words; ++i) counts[i] = 100'000 / (1 + i * i * i);
  const auto layer = HierarchicalSoftmax(counts);
  layer({Input(8), Input(words)});
  const auto [rows, answers] =
      dynamic_cast<SampledLayer&>(*layer).samples_for({words - 1}, Random());
  REQUIRE(rows.size() > 8);
  testing::on_every_simd_target([&] {
    for (const bool average : {false, true}) {
      check_step(8, {1, 2, 3}, {1}, {rows.values().begin(), rows.values().end()}, average,
                 {answers.values().begin(), answers.values().end()});
    }
  });
}

TEST_CASE("merging adds small changes at once, and gives large ones out over the next merges") {
  testing::on_every_simd_target([] {
    using Row = std::array<float, 16>;
    Row row{};
    Row held{};
    const auto merge = [&](float first, float second) {
      const Row a{row[0] + first};
      const Row b{row[0] + second};
      Row sum{};
      const float share =
          models::sum_changes(row.data(), std::array{a.data(), b.data()}, rate, sum.data(), 16);
      models::apply_change(row.data(), held.data(), sum.data(), share, 16);
      return share;
    };
    CHECK(merge(0.1F, 0.2F) == 0);
    CHECK(row[0] == Approx(0.3));
    // The squares over the rate are 1.6 corrections; two copies can make no more than 2.
    CHECK(merge(0.4F, 0) == Approx(1 - 1 / 1.6));
    CHECK(merge(0, 0) == 0);
    CHECK(row[0] == Approx(0.7));
    CHECK(merge(1, 1) == 0.5F);
    CHECK(row[0] == Approx(0.7 + 1.5));
    CHECK(held[0] == Approx(0.5));

    // Both copies go all the way to the best value each time. Their plain sum would never settle.
    for (int round = 0; round < 5; ++round) merge(9 - row[0], 9 - row[0]);
    CHECK(row[0] == Approx(9).margin(0.25));
  });
}

TEST_CASE("a change travels in bytes, to within half a step, whatever its size") {
  testing::on_every_simd_target([] {
    for (const float size : {0.0F, 1e-20F, 0.3F, 1e20F}) {
      const Tensor change = with_padding(random_normal({words, 21}, Random(1), size));
      std::array<std::int8_t, 21> bytes{};
      std::array<float, 21> back{};
      const float step = models::to_bytes(change.values().data(), bytes.data(), 21);
      models::from_bytes(bytes.data(), step, back.data(), 21);
      CHECK(step <= std::max(size / 30, 1e-30F));
      for (Index d = 0; d < 21; ++d) CHECK(std::abs(back[d] - change.values()[d]) <= 0.501F * step);
    }
  });
}
