// The checks of Parts 2 and 3.
#include "checker.hpp"
#include "expect.hpp"
#include "ladder.hpp"

namespace lesson {
namespace {

using Numbers = std::vector<float>;

Numbers numbers(const nn::Tensor& tensor) {
  return {tensor.values().begin(), tensor.values().end()};
}

void expect_output(const std::string& what, const nn::Variable& given, const nn::Shape& shape,
                   const Numbers& right) {
  if (given.shape() != shape)
    throw nn::Error("{} should have the shape {}, not {}", what, nn::to_string(shape),
                    nn::to_string(given.shape()));
  expect(what, numbers(given.value()), right);
}

// An answer can give the right numbers and yet pass no gradient back, and then it learns nothing.
void expect_gradient(const std::string& name, const nn::Tensor& given, const Numbers& right) {
  expect("the output is right, but the gradient of " + name, numbers(given), right,
         "Training cannot see through a Tensor, .value() or stop_gradient. Keep every step a "
         "Variable.");
}

std::string check_layer() {
  const auto input = nn::Input(2);
  nn::Model model(input, nn::make<MyDense>(3).named("mine")(input));
  model.set_weights({{"mine/kernel", nn::Tensor::matrix({{1, 2, 3}, {4, 5, 6}})},
                     {"mine/bias", nn::Tensor({3}, {10, 20, 30})}});
  const auto x = nn::Variable::tracked(nn::Tensor::matrix({{1, -1}}));
  nn::Context context;
  const nn::Variable output = model(x, context);
  expect_output("for the input 1 -1, the rows 1 2 3 and 4 5 6, and the bias 10 20 30, it", output,
                {1, 3}, {7, 17, 27});
  const auto slopes =
      nn::gradients(sum(output), {x, model.weight("mine/kernel"), model.weight("mine/bias")});
  expect_gradient("the input", slopes[0], {6, 15});
  expect_gradient("the kernel", slopes[1], {1, 1, 1, -1, -1, -1});
  expect_gradient("the bias", slopes[2], {1, 1, 1});

  auto either = nn::Sequential(
      nn::Input(2), {nn::make<MyDense>(8), nn::Activation("tanh"), nn::make<MyDense>(1)});
  either.compile(nn::Adam(0.05), nn::MeanSquaredError());
  const auto history = either.fit(nn::Tensor::matrix({{0, 0}, {0, 1}, {1, 0}, {1, 1}}),
                                  nn::Tensor::matrix({{0}, {1}, {1}, {0}}), {.epochs = 300});
  if (history["loss"].back() > 0.01)
    throw nn::Error("two of them do not learn XOR: does the kernel start at random?");
  return "two of them learn XOR";
}

// The slope of the sum of the rung's outputs for each number of one input, by finite differences.
Numbers measured_gradient(const Rung& rung, const std::vector<nn::Tensor>& inputs, int which) {
  Numbers slopes;
  for (nn::Index i = 0; i < inputs[which].size(); ++i) {
    const auto total_after = [&](float nudge) {
      std::vector<nn::Tensor> nudged = inputs;
      nudged[which].edit()[i] += nudge;
      return sum(rung(nudged[0], nudged[1], nudged[2])).value().item();
    };
    slopes.push_back((total_after(0.005F) - total_after(-0.005F)) / 0.01F);
  }
  return slopes;
}

std::string check_rung(const Rung& rung, const Numbers& right) {
  // Two sentences, to show an answer that mixes them. In neither is a word the average of all.
  const nn::Tensor words({2, 3, 2}, {1, 0, 0, 2, 0.5, -0.5, 0, 1, -1, 0.5, 2, 1.5});
  const auto x = nn::Variable::tracked(words);
  const auto a = nn::Variable::tracked(nn::Tensor::matrix({{1, 0.5}, {0, -0.5}}));
  const auto b = nn::Variable::tracked(nn::Tensor::matrix({{0, 1}, {0.5, 0}}));
  const nn::Variable output = rung(x, a, b);
  expect_output("for the sentences (1 0, 0 2, 0.5 -0.5) and (0 1, -1 0.5, 2 1.5), it", output,
                {2, 2}, right);
  const auto slopes = nn::gradients(sum(output), {x, a, b});
  for (int which = 0; const char* name : {"x", "a", "b"}) {
    expect_gradient(name, slopes[which],
                    measured_gradient(rung, {words, a.value(), b.value()}, which));
    ++which;
  }
  return play_games(rung);
}

Rung without_weights(nn::Variable (*rung)(const nn::Variable&)) {
  return
      [rung](const nn::Variable& x, const nn::Variable&, const nn::Variable&) { return rung(x); };
}

}  // namespace
}  // namespace lesson

int main() {
  using namespace lesson;
  const std::vector<Exercise> exercises{
      {7, "MyDense", check_layer},
      {8, "last_word", [] { return check_rung(without_weights(last_word), {0.5, -0.5, 2, 1.5}); }},
      {9, "average", [] { return check_rung(without_weights(average), {0.5, 0.5, 0.3333F, 1}); }},
      {10, "recurrent",
       [] { return check_rung(recurrent, {0.3653F, 0.6212F, 0.9332F, -0.5320F}); }},
      {11,
       "attention",
       [] { return check_rung(attention, {0.5000F, 0.6164F, 1.1846F, 1.2680F}); },
       {8}}};
  // Generous, since the games train networks, in a debug build too.
  return check_all(exercises, "yours_with_library.cpp", /*cpu_seconds=*/600) ? 0 : 1;
}
