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

models::Plan one_step(const std::vector<Id>& context, const std::vector<Id>& rows,
                      const std::vector<float>& answers) {
  const int size = static_cast<int>(context.size());
  models::Plan plan;
  plan.windows.tokens = context;
  plan.windows.tokens.insert(plan.windows.tokens.begin() + size / 2, 0);
  plan.windows.list = {{0, size / 2, size + 1}};
  plan.starts.push_back(std::ssize(rows));
  plan.rows = rows;
  plan.answers = answers;
  return plan;
}

void check_step(Index width, const std::vector<Id>& context, const std::vector<Id>& rows,
                const std::vector<float>& answers, bool average) {
  INFO(width << " wide, " << context.size() << " in the context, " << rows.size()
             << " questions, average " << average);
  const float deviation = 1.5F / std::pow(static_cast<float>(width), 0.25F);
  const auto input = Variable::tracked(random_normal({words, width}, Random(1), deviation));
  const auto output = Variable::tracked(random_normal({words, width}, Random(2), deviation));

  const Variable gathered = gather(input, ids(context));
  const Variable hidden = average ? mean(gathered, 0, true) : gathered;
  const Shape shape{hidden.shape()[0], std::ssize(rows)};
  const Questions questions{broadcast_to(ids(rows), shape).value(),
                            broadcast_to(Tensor({shape[1]}, answers), shape).value()};
  const Variable loss = sum(questions_loss(hidden, output, questions));
  const auto slopes = gradients(loss, {input, output});
  const float repeats = average ? static_cast<float>(context.size()) : 1;

  Tensor fused_input = with_padding(input.value());
  Tensor fused_output = with_padding(output.value());
  const auto losses = models::run_plan(
      one_step(context, rows, answers),
      {fused_input.edit().data(), fused_output.edit().data(), models::padded(width)}, average,
      rate);
  CHECK(losses.examples == shape[0]);
  CHECK(losses.loss == Approx(loss.value().item()).epsilon(1e-5));
  CHECK(gap(fused_input, with_padding((input - rate * repeats * slopes[0]).value())) < 1e-5);
  CHECK(gap(fused_output, with_padding((output - rate * slopes[1]).value())) < 1e-5);
}

std::vector<Id> distinct(Index count, int seed) {
  const auto order = Random(seed).permutation(words);
  return {order.begin(), order.begin() + count};
}

}  // namespace

TEST_CASE("a fused step equals autodiff's at any width, context and number of questions") {
  testing::on_every_simd_target([] {
    Random random(1);
    for (int trial = 0; trial < 40; ++trial) {
      const Index width = std::array{1, 3, 16, 17, 100}[trial % 5];
      const auto rows = distinct(1 + trial % 21, trial);
      std::vector<float> answers(rows.size());
      for (float& answer : answers) answer = static_cast<float>(random.below(3) - 1);
      answers[0] = 1;
      check_step(width, distinct(1 + trial % 16, ~trial), rows, answers, false);
      check_step(width, distinct(1 + trial % 30, ~trial), rows, answers, true);
    }
  });
}

TEST_CASE("a row that is repeated gets all its changes") {
  testing::on_every_simd_target([] {
    for (const bool average : {false, true})
      check_step(20, {3, 7, 3, 3}, {5, 9, 9, 3, 9}, {1, -1, -1, -1, -1}, average);
  });
}

TEST_CASE("hierarchical softmax asks the fused step what it asks the layer") {
  std::vector<Index> counts(words);
  for (Index i = 0; i < words; ++i) counts[i] = 100'000 / (1 + i * i * i);
  const auto layer = HierarchicalSoftmax(counts);
  layer({Input(8), Input(words)});
  const auto [rows, answers] = dynamic_cast<SampledLayer&>(*layer).ask({words - 1}, Random());
  REQUIRE(rows.size() > 8);
  testing::on_every_simd_target([&] {
    for (const bool average : {false, true}) {
      check_step(8, {1, 2, 3}, {rows.values().begin(), rows.values().end()},
                 {answers.values().begin(), answers.values().end()}, average);
    }
  });
}

TEST_CASE(
    "merging adds changes at right angles, averages those that agree, and damps those between") {
  testing::on_every_simd_target([] {
    const auto merged = [](std::array<float, 16> a, std::array<float, 16> b) {
      std::array<float, 16> row{};
      models::merge_row(row.data(), std::array<const float*, 2>{a.data(), b.data()}, 16);
      return std::pair(row[0], row[1]);
    };
    CHECK(merged({1, 0}, {0, 2}) == std::pair(1.0F, 2.0F));
    CHECK(merged({1, 2}, {1, 2}) == std::pair(1.0F, 2.0F));
    // The sum is (4, 2), so the agreement is 20 / (2 · 12) and the factor (2 - 25/36) · 12/20.
    CHECK(merged({2, 0}, {2, 2}).first == Approx(4 * 47.0 / 60));
    CHECK(merged({2, 0}, {2, 2}).second == Approx(2 * 47.0 / 60));
    // Changes that oppose each other add up, and so do those too short to overshoot.
    CHECK(merged({2, 1}, {-1, 0}) == std::pair(1.0F, 1.0F));
    CHECK(merged({0.03F, 0}, {0.03F, 0}).first == Approx(0.06));
    CHECK(merged({0.08F, 0}, {0.08F, 0}).first == Approx(0.1));
    CHECK(merged({}, {}) == std::pair(0.0F, 0.0F));
  });
}
