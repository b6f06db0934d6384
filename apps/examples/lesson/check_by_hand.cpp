// The checks of Part 1. They use no library, so that a compiler is all that a learner needs.
#include <cstdio>

#include "analogy.hpp"
#include "checker.hpp"
#include "expect.hpp"

namespace lesson {
namespace {

std::string check_one_hot() {
  expect("one_hot(2, 4)", one_hot(2, 4), {0, 0, 1, 0});
  expect("one_hot(0, 2)", one_hot(0, 2), {1, 0});
  return "";
}

std::string check_dense() {
  const Matrix weights{{1, 2}, {3, 4}, {5, 6}};
  const std::string rows = " and the rows 1 2, 3 4 and 5 6, it";
  expect("for the input 0 1 0" + rows, dense({0, 1, 0}, weights), {3, 4});
  expect("for the input 0.5 0 2" + rows, dense({0.5, 0, 2}, weights), {10.5, 13});
  expect("for the input -2 and the row 1 2 3, it", dense({-2}, {{1, 2, 3}}), {-2, -4, -6});
  return "";
}

std::string check_softmax() {
  const std::string hint = "Take the largest score from each before exp.";
  expect("the softmax of 0 1 2", softmax({0, 1, 2}), {0.09F, 0.2447F, 0.6652F});
  expect("the softmax of 1000 1001 1002", softmax({1000, 1001, 1002}), {0.09F, 0.2447F, 0.6652F},
         hint);
  expect("the softmax of -2000 -1000 -1000 -2000", softmax({-2000, -1000, -1000, -2000}),
         {0, 0.5, 0.5, 0}, hint);
  return "";
}

void check_chain(float input, float first, float second, float target) {
  const auto loss = [&](float first_weight, float second_weight) {
    const float miss = input * first_weight * second_weight - target;
    return miss * miss;
  };
  const Slopes slopes = chain_rule(input, first, second, target);
  expect("for the input, first, second and target " +
             as_text(Vector{input, first, second, target}) + ", chain_rule",
         {slopes.first, slopes.second},
         {measured_slope([&](float weight) { return loss(weight, second); }, first, 0.1F),
          measured_slope([&](float weight) { return loss(first, weight); }, second, 0.1F)},
         "Those are the slopes that your measured_slope finds.");
}

std::string check_chain_rule() {
  // Large nudges, at which a measurement to one side only gives another number.
  const auto cube = [](float x) { return x * x * x; };
  const std::string hint = "Nudge both ways, and divide by the whole distance.";
  expect("the measured_slope of x³ at 2, with the nudge 0.25,", {measured_slope(cube, 2, 0.25)},
         {12.0625}, hint);
  expect("the measured_slope of -x³ at -1, with the nudge 1,",
         {measured_slope([&](float x) { return -cube(x); }, -1, 1)}, {-4}, hint);
  check_chain(2, 1.5, 4, 7);
  check_chain(-3, 0.5, 2, 1);
  return "";
}

const Network start{.first = {{1, 0}, {0.5, -1}, {0, 2}, {-1, 1}},
                    .second = {{1, -1, 3, 2}, {2, 0, 0.5, -1}}};

struct Example {
  int word;
  int target;
  std::vector<int> noise;
  float rate;
  float loss;
};

// At the rate 0 a step only gives the loss, so the answer's way forward measures its way back.
float measured_gradient(const Step& step, const Example& example, Matrix Network::* table,
                        std::size_t row, std::size_t column) {
  const auto loss_after = [&](float nudge) {
    Network network = start;
    (network.*table)[row][column] += nudge;
    return step(network, example.word, example.target, example.noise, 0);
  };
  return (loss_after(0.01F) - loss_after(-0.01F)) / 0.02F;
}

std::string describe(const Example& example) {
  const Vector noise(example.noise.begin(), example.noise.end());
  return "The tables are those of exercise 5, the word is " + std::to_string(example.word) +
         ", the target " + std::to_string(example.target) +
         (noise.empty() ? "" : ", the noise " + as_text(noise)) + " and the rate " +
         as_text(Vector{example.rate}) + ".";
}

void check_step(const Step& step, const Example& example) {
  Network network = start;
  const float loss = step(network, example.word, example.target, example.noise, example.rate);
  expect("the loss before the step", {loss}, {example.loss}, describe(example));
  for (const auto& [name, table] :
       {std::pair{"second", &Network::second}, {"first", &Network::first}}) {
    for (std::size_t row = 0; row < (start.*table).size(); ++row) {
      Vector right = (start.*table)[row];
      for (std::size_t column = 0; column < right.size(); ++column)
        right[column] -= example.rate * measured_gradient(step, example, table, row, column);
      expect("after the step, " + std::string(name) + "[" + std::to_string(row) + "]",
             (network.*table).at(row), right, describe(example));
    }
  }
}

std::string check_learn() {
  const Step step = [](Network& network, int word, int target, const std::vector<int>& /*noise*/,
                       float rate) { return learn(network, word, target, rate); };
  check_step(step, {.word = 1, .target = 2, .noise = {}, .rate = 0.5, .loss = 1.3922F});
  check_step(step, {.word = 3, .target = 0, .noise = {}, .rate = 0.25, .loss = 0.7171F});
  return solve_analogy(step);
}

std::string check_learn_sampled() {
  check_step(learn_sampled,
             {.word = 1, .target = 2, .noise = {0, 3}, .rate = 0.5, .loss = 2.6416F});
  check_step(learn_sampled, {.word = 3, .target = 0, .noise = {2}, .rate = 0.25, .loss = 0.3922F});
  return solve_analogy(learn_sampled);
}

}  // namespace
}  // namespace lesson

int main() {
  using namespace lesson;
  const std::vector<Exercise> exercises{
      {1, "one_hot", check_one_hot},        {2, "dense", check_dense},
      {3, "softmax", check_softmax},        {4, "chain_rule", check_chain_rule},
      {5, "learn", check_learn, {1, 2, 3}}, {6, "learn_sampled", check_learn_sampled}};
  if (check_all(exercises, "yours_by_hand.cpp", /*cpu_seconds=*/10)) return 0;
  std::puts("Exercises 7 to 11 use the library, and are checked once these are right.");
  return 1;
}
