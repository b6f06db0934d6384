// Checks the exercises in order, and stops at the first that is missing or wrong.
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "ladder.hpp"

namespace lesson {
namespace {

void expect(const char* what, std::span<const float> given, const Vector& right) {
  const auto is_close = [](float a, float b) { return std::abs(a - b) < 1e-3; };
  if (!std::ranges::equal(given, right, is_close))
    throw nn::Error("{} should be {:.3f}, but is {:.3f}", what, fmt::join(right, " "),
                    fmt::join(given, " "));
}

void expect(const char* what, const nn::Variable& given, const nn::Shape& shape,
            const Vector& right) {
  if (given.shape() != shape)
    throw nn::Error("{} should have the shape {}, not {}", what, nn::to_string(shape),
                    nn::to_string(given.shape()));
  expect(what, given.value().values(), right);
}

void check_one_hot() {
  expect("one_hot(2, 4)", one_hot(2, 4), {0, 0, 1, 0});
  expect("one_hot(0, 2)", one_hot(0, 2), {1, 0});
}

void check_dense() {
  const Matrix weights{{1, 2}, {3, 4}, {5, 6}};
  expect("for the input 0 1 0 and the rows 1 2, 3 4 and 5 6, it", dense({0, 1, 0}, weights),
         {3, 4});
  expect("for the input 0.5 0 2 and the rows 1 2, 3 4 and 5 6, it", dense({0.5, 0, 2}, weights),
         {10.5, 13});
}

void check_softmax() {
  expect("the softmax of 0 1 2", softmax({0, 1, 2}), {0.09F, 0.2447F, 0.6652F});
  expect("the softmax of 1000 1001 1002", softmax({1000, 1001, 1002}), {0.09F, 0.2447F, 0.6652F});
}

// Against the library's own gradients; and then on the people of configs/corpora/analogy.txt.
void check_learn() {
  const auto first = nn::Variable::tracked(nn::Tensor::matrix({{1, 0}, {0.5, -1}, {0, 2}}));
  const auto second = nn::Variable::tracked(nn::Tensor::matrix({{1, -1, 0}, {2, 0, 0.5}}));
  const nn::Variable loss = sum(softmax_cross_entropy(
      matmul(matmul(nn::one_hot({1}, 3), first), second), nn::one_hot({2}, 3)));
  const auto slopes = nn::gradients(loss, {first, second});
  Network network{{{1, 0}, {0.5, -1}, {0, 2}}, {{1, -1, 0}, {2, 0, 0.5}}};
  expect(
      "for the first table 1 0, 0.5 -1, 0 2, the second 1 -1 0, 2 0 0.5, the word 1, the target 2 "
      "and the rate 0.5, the loss",
      Vector{learn(network, 1, 2, 0.5)}, {loss.value().item()});
  const auto compare = [](const char* what, const Matrix& given, const nn::Variable& right) {
    for (nn::Index row = 0; row < std::ssize(given); ++row)
      expect(what, given[row], {right.value().row(row).begin(), right.value().row(row).end()});
  };
  compare(
      "with the hidden values 0.5 -1, the errors 0.155 0.422 -0.578 and the rate 0.5, a row of the "
      "second table",
      network.second, second - 0.5F * slopes[1]);
  compare(
      "with the errors 0.155 0.422 -0.578, the second table 1 -1 0, 2 0 0.5 and the rate 0.5, a "
      "row of the first table",
      network.first, first - 0.5F * slopes[0]);

  // Eight people, whose ids' three bits are their traits, and then the two words for each trait.
  const std::vector<const char*> people{"man", "woman", "king",   "queen",
                                        "boy", "girl",  "prince", "princess"};
  nn::Random random(1);
  network = {Matrix(14, Vector(4)), Matrix(4, Vector(14))};
  for (Vector& row : network.first)
    std::ranges::generate(row, [&] { return 0.1F * random.normal(); });
  for (int step = 0; step < 20'000; ++step) {
    const auto person = static_cast<int>(random.below(8));
    const auto trait = static_cast<int>(random.below(3));
    const int other = 8 + 2 * trait + (person >> trait & 1);
    learn(network, person, other, 0.01F);
    learn(network, other, person, 0.01F);
  }
  const auto distance = [&](int person) {
    float square = 0;
    for (int d = 0; d < 4; ++d)
      square += std::pow(network.first[2][d] - network.first[0][d] + network.first[1][d] -
                             network.first[person][d],
                         2.0F);
    return square;
  };
  fmt::print("   king - man + woman is nearest to {}",
             people[std::ranges::min({0, 1, 2, 3, 4, 5, 6, 7}, {}, distance)]);
}

void check_layer() {
  const auto input = nn::Input(2);
  nn::Model model(input, nn::make<MyDense>(3).named("mine")(input));
  model.set_weights({{"mine/kernel", nn::Tensor::matrix({{1, 2, 3}, {4, 5, 6}})},
                     {"mine/bias", nn::Tensor({3}, {10, 20, 30})}});
  expect("for the input 1 -1, the rows 1 2 3 and 4 5 6, and the bias 10 20 30, it",
         model.predict(nn::Tensor::matrix({{1, -1}})), {1, 3}, {7, 17, 27});

  auto either = nn::Sequential(
      nn::Input(2), {nn::make<MyDense>(8), nn::Activation("tanh"), nn::make<MyDense>(1)});
  either.compile(nn::Adam(0.05), nn::MeanSquaredError());
  const auto history = either.fit(nn::Tensor::matrix({{0, 0}, {0, 1}, {1, 0}, {1, 1}}),
                                  nn::Tensor::matrix({{0}, {1}, {1}, {0}}), {.epochs = 300});
  if (history["loss"].back() > 0.01)
    throw nn::Error("two of them do not learn XOR: does the kernel start at random?");
  fmt::print("   two of them learn XOR");
}

void check_rung(const Rung& rung, const Vector& right) {
  const nn::Tensor x({1, 3, 2}, {1, 0, 0, 2, 0.5, 1});
  const nn::Tensor a = nn::Tensor::matrix({{1, 0.5}, {0, -0.5}});
  const nn::Tensor b = nn::Tensor::matrix({{0, 1}, {0.5, 0}});
  expect("for the words 1 0, 0 2 and 0.5 1, it", rung(x, a, b), {1, 2}, right);
  play_games(rung);
}

Rung without_weights(nn::Variable (*rung)(const nn::Variable&)) {
  return
      [rung](const nn::Variable& x, const nn::Variable&, const nn::Variable&) { return rung(x); };
}

// yours.cpp is compiled to stop at an index that is out of range.
void explain_crash(int /*signal*/) {
  constexpr std::string_view text = "   crashed: is an index past the end of a vector?\n";
  _exit(write(STDOUT_FILENO, text.data(), text.size()) < 0 ? 2 : 1);
}

}  // namespace
}  // namespace lesson

int main() {
  using namespace lesson;
  const std::vector<std::pair<const char*, std::function<void()>>> exercises{
      {"one_hot", check_one_hot},
      {"dense", check_dense},
      {"softmax", check_softmax},
      {"learn", check_learn},
      {"MyDense", check_layer},
      {"last_word", [] { check_rung(without_weights(last_word), {0.5, 1}); }},
      {"average", [] { check_rung(without_weights(average), {0.5, 1}); }},
      {"recurrent", [] { check_rung(recurrent, {0.3653F, -0.0230F}); }},
      {"attention", [] { check_rung(attention, {0.3778F, 1.2443F}); }}};
  for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, explain_crash);
  for (int number = 1; const auto& [name, check] : exercises) {
    fmt::print("{}. {:<10}", number++, name);
    std::fflush(stdout);
    try {
      check();
      fmt::print("   right\n");
    } catch (const NotYet&) {
      fmt::print("   is next: write it in apps/examples/lesson/yours.cpp\n");
      return 1;
    } catch (const nn::Error& error) {
      fmt::print("   is wrong: {}\n", error.what());
      return 1;
    }
  }
}
