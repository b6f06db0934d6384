#include <sstream>

#include "nn/cpu/product.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/simd.hpp"

using namespace nn;
using testing::gap;

namespace {

struct Op {
  std::string name;
  Shapes shapes;
  std::function<Variable(const Variables&)> function;
};

// Distinct values, away from zero and from each other, so that no nudge crosses a kink.
std::vector<Tensor> inputs_for(const Shapes& shapes) {
  std::vector<Tensor> inputs;
  auto order = Random(3).permutation(64);
  for (const Shape& shape : shapes) {
    for (float& value : inputs.emplace_back(Tensor::zeros(shape)).edit()) {
      value =
          (order.back() % 2 == 0 ? 1.0F : -1.0F) * (0.5F + static_cast<float>(order.back()) / 64);
      order.pop_back();
    }
  }
  return inputs;
}

Tensor dense(const Tensor& tensor) { return {tensor.shape(), tensor.values()}; }

}  // namespace

TEST_CASE("every op's gradient agrees with finite differences") {
  const Tensor picks = one_hot({2, 0, -1, 2}, 3);
  const std::vector<Op> table = {
      {"add", {{2, 3}, {3}}, [](auto& x) { return x[0] + x[1]; }},
      {"subtract", {{2, 1}, {2, 3}}, [](auto& x) { return x[0] - x[1]; }},
      {"multiply", {{2, 1, 3}, {4, 1}}, [](auto& x) { return x[0] * x[1]; }},
      {"divide", {{}, {2, 3}}, [](auto& x) { return x[0] / x[1]; }},
      {"negate", {{3}}, [](auto& x) { return -x[0]; }},
      {"maximum", {{2, 3}, {3}}, [](auto& x) { return maximum(x[0], x[1]); }},
      {"minimum", {{2, 3}, {3}}, [](auto& x) { return minimum(x[0], x[1]); }},
      {"broadcast_to", {{2, 1}}, [](auto& x) { return broadcast_to(x[0], {3, 2, 4}); }},
      {"exp", {{5}}, [](auto& x) { return exp(x[0]); }},
      {"log", {{5}}, [](auto& x) { return log(abs(x[0])); }},
      {"sqrt", {{5}}, [](auto& x) { return sqrt(abs(x[0])); }},
      {"square", {{5}}, [](auto& x) { return square(x[0]); }},
      {"pow", {{5}}, [](auto& x) { return pow(abs(x[0]), 0.75F); }},
      {"abs", {{5}}, [](auto& x) { return abs(x[0]); }},
      {"sigmoid", {{5}}, [](auto& x) { return sigmoid(x[0]); }},
      {"tanh", {{5}}, [](auto& x) { return tanh(x[0]); }},
      {"relu", {{9}}, [](auto& x) { return relu(x[0]); }},
      {"softplus", {{5}}, [](auto& x) { return softplus(x[0]); }},
      {"matmul", {{2, 2, 3}, {3, 4}, {4}}, [](auto& x) { return matmul(x[0], x[1], x[2]); }},
      {"matmul, one weight at each step",
       {{1, 4}, {4, 4}},
       [](auto& x) {
         return matmul(tanh(matmul(tanh(matmul(x[0], x[1])), x[1])), x[1]) + sum(x[1], 0);
       }},
      {"matmul, one bias", {{2, 3}, {3, 4}, {1}}, [](auto& x) { return matmul(x[0], x[1], x[2]); }},
      {"matmul, one-hot", {{3, 4}}, [&](auto& x) { return matmul(picks, x[0]); }},
      {"gather twice",
       {{5, 2}},
       [](auto& x) { return gather(x[0], ids({4, 1, 4})) * gather(x[0], ids({0, 1, -1})); }},
      {"sum", {{2, 3}}, [](auto& x) { return sum(x[0]); }},
      {"mean", {{2, 3}}, [](auto& x) { return mean(x[0]); }},
      {"sum over an axis", {{2, 3, 4}}, [](auto& x) { return sum(x[0], 1); }},
      {"mean over an axis", {{2, 3, 4}}, [](auto& x) { return mean(x[0], -1, true); }},
      {"max", {{2, 3, 4}}, [](auto& x) { return max(x[0], 1); }},
      {"reshape", {{2, 3}}, [](auto& x) { return reshape(x[0], {-1, 2}); }},
      {"expand_dims", {{2, 3}}, [](auto& x) { return expand_dims(x[0], 1); }},
      {"transpose", {{2, 3}}, [](auto& x) { return transpose(x[0]); }},
      {"concatenate", {{2, 1, 2}, {2, 3, 2}}, [](auto& x) { return concatenate(x, 1); }},
      {"slice", {{2, 5}}, [](auto& x) { return slice(x[0], 1, 1, 3); }},
      {"gelu", {{5}}, [](auto& x) { return gelu(x[0]); }},
      {"where", {{2, 3}, {3}}, [](auto& x) { return where(Tensor({2, 1}, {1, 0}), x[0], x[1]); }},
      {"matmul, stacks", {{2, 2, 2, 3}, {2, 2, 3, 2}}, [](auto& x) { return matmul(x[0], x[1]); }},
      {"transpose, any axes", {{2, 3, 4}}, [](auto& x) { return transpose(x[0], {1, 2, 0}); }},
      {"split", {{2, 6}}, [](auto& x) { return split(x[0], 3)[2] * split(x[0], {1, 2, 3})[1]; }},
      {"stack", {{2, 3}, {2, 3}}, [](auto& x) { return stack(x, 1); }},
      {"unstack", {{2, 3, 2}}, [](auto& x) { return unstack(x[0], 1)[2] * unstack(x[0], 1)[0]; }},
      {"top_k", {{2, 5}}, [](auto& x) { return top_k(x[0], 2).values; }},
      {"log_softmax", {{2, 5}}, [](auto& x) { return log_softmax(x[0]); }},
      {"softmax", {{2, 5}}, [](auto& x) { return softmax(x[0]); }},
      {"softmax_cross_entropy",
       {{2, 5}, {2, 5}},
       [](auto& x) { return softmax_cross_entropy(x[0], x[1]); }},
      {"samples_loss",
       {{2, 3}, {4, 3}},
       [](auto& x) {
         return samples_loss(x[0], x[1], {ids({0, 3, 3, -1}, {2, 2}), {{2, 2}, {1, -1, 1, 0}}});
       }},
  };
  for (const auto& [name, shapes, function] : table) {
    INFO(name);
    CHECK_NOTHROW(check_gradients(function, inputs_for(shapes)));
  }
}

TEST_CASE("the check notices a wrong gradient") {
  const auto wrong = [](const Variables& x) {
    return op(square(x[0]).value(), {{x[0], [=](const Variable& g) { return g * x[0]; }}});
  };
  CHECK_THROWS_WITH(check_gradients(wrong, inputs_for({{3}})), contains("finite differences give"));
}

TEST_CASE("random graphs have the right gradients") {
  const std::vector<std::function<Variable(const Variable&, const Variable&)>> steps = {
      [](auto& a, auto& b) { return (a + b) / 2; },
      [](auto& a, auto& b) { return tanh(a * b); },
      [](auto& a, auto& b) { return sigmoid(a) - mean(b, 0); },
      [](auto& a, auto& b) { return matmul(a, transpose(b)) / 3; },
      [](auto& a, auto& b) { return softmax(a) / (1 + square(b)); },
      [](auto& a, auto& b) { return slice(concatenate({a, b}), 1, 2, 3); },
      [](auto& a, auto& b) { return gather(a, ids({2, 2, 0})) * softplus(b); },
  };
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    const auto graph = [&](Variables nodes) {
      Random random(seed);
      for (int i = 0; i < 7; ++i) {
        const Variable other = nodes[random.below(std::ssize(nodes))];
        nodes.push_back(steps[random.below(std::ssize(steps))](nodes.back(), other));
      }
      return nodes.back();
    };
    CHECK_NOTHROW(check_gradients(graph, {random_uniform({3, 3}, Random(seed), -1, 1),
                                          random_uniform({3, 3}, Random(~seed), -1, 1)}));
  }
}

TEST_CASE("ops give the values that NumPy would") {
  const Tensor a = Tensor::matrix({{1, 2, 3}, {4, 5, 6}});
  CHECK(gap((a * Tensor({2, 1}, {10, 100}) + Tensor({3}, {1, 2, 3})).value(),
            Tensor::matrix({{11, 22, 33}, {401, 502, 603}})) == 0);
  CHECK(gap(sum(a, 0).value(), Tensor({3}, {5, 7, 9})) == 0);
  CHECK(gap(max(a, 1, true).value(), Tensor({2, 1}, {3, 6})) == 0);
  CHECK(gap(slice(transpose(a), 0, 1, 2).value(), Tensor::matrix({{2, 5}, {3, 6}})) == 0);
  CHECK(gap(softplus(Tensor({2}, {-200, 200})).value(), Tensor({2}, {0, 200})) < 1e-30);
  CHECK(gap(sigmoid(Tensor({2}, {-200, 200})).value(), Tensor({2}, {0, 1})) < 1e-30);
  CHECK(argmax(Tensor::matrix({{1, 7, 7}, {0, 0, 0}})) == std::vector<Id>{1, 0});
  CHECK_THROWS_WITH(a + Tensor::zeros({2}), "cannot add the shapes (2, 3) and (2)");
  CHECK_THROWS_WITH(one_hot({3}, 3), contains("outside 0 to 2"));
}

TEST_CASE("the ops for sequences give the values that NumPy would") {
  const Tensor a = Tensor::matrix({{1, 5, 3}, {4, 2, 6}});
  const Variable both = stack({a, a * 10});
  CHECK(gap(unstack(matmul(both, transpose(both, {0, 2, 1})))[1].value(),
            Tensor::matrix({{3500, 3200}, {3200, 5600}})) == 0);
  CHECK(gap(transpose(both, {2, 0, 1}).value(),
            Tensor({3, 2, 2}, {1, 4, 10, 40, 5, 2, 50, 20, 3, 6, 30, 60})) == 0);
  CHECK(gap(where(greater_equal(a, 4), a, -1).value(), Tensor::matrix({{-1, 5, -1}, {4, -1, 6}})) ==
        0);
  CHECK(where(less(1, 2), 3, NAN).value().item() == 3);
  CHECK(gap(split(a, {1, 2})[1].value(), Tensor::matrix({{5, 3}, {2, 6}})) == 0);
  CHECK(gap(top_k(a, 2).indices, Tensor::matrix({{1, 2}, {2, 0}})) == 0);
  CHECK(gap(log_softmax(Tensor({2}, {0, 500})).value(), Tensor({2}, {-500, 0})) == 0);
  CHECK_THROWS_AS(split(a, 2), Error);
  CHECK_THROWS_AS(transpose(a, {0, 0}), Error);
  CHECK(fmt::format("{}", a) == "[1 5 3]\n[4 2 6]");
}

TEST_CASE("max and maximum pass NaN on") {
  for (const Tensor& x :
       {Tensor({3}, {NAN, 1, 2}), Tensor({3}, {1, NAN, 2}), Tensor({3}, {1, 2, NAN})}) {
    CHECK(std::isnan(max(x, 0).value().item()));
    for (const Variable& y : {maximum(x, 5), maximum(5, x), minimum(x, 0), minimum(0, x), relu(x)})
      CHECK(std::isnan(sum(y).value().item()));
  }
}

TEST_CASE("categorical draws with the softmax's probabilities, at any temperature") {
  const Variable logits = broadcast_to(Tensor({3}, {0, -INFINITY, std::log(3.0F)}), {20'000, 3});
  Random random(1);
  for (const auto& [temperature, share] : {std::pair{1.0F, 0.75}, {0.5F, 0.9}, {0.0F, 1.0}}) {
    const auto drawn = categorical(logits, random, temperature);
    CHECK(std::ranges::count(drawn, 1) == 0);
    CHECK(static_cast<double>(std::ranges::count(drawn, 2)) / 20'000 ==
          Approx(share).margin(0.015));
  }
  CHECK(categorical(logits, random) != categorical(logits, random));
}

TEST_CASE("softmax keeps float precision over its whole range, on every target") {
  testing::on_every_simd_target([] {
    for (int i = 0; i < 170; ++i) {
      const float x = -0.37F * static_cast<float>(i);
      const double expected = 1 / (1 + std::exp(-double{x}));
      CHECK(softmax(Tensor({2}, {x, 0})).value().values()[0] / expected == Approx(1).epsilon(3e-7));
    }
  });
}

TEST_CASE("the matrix product is right at every awkward size, on every target") {
  testing::on_every_simd_target([] {
    for (const auto& [m, k, n] : std::vector<std::array<Index, 3>>{{1, 1, 1},
                                                                   {7, 3, 1},
                                                                   {9, 37, 1},
                                                                   {2, 32, 1},
                                                                   {7, 3, 17},
                                                                   {17, 40, 700},
                                                                   {5, 330, 49},
                                                                   {13, 490, 335}}) {
      const Tensor a = random_normal({m, k}, Random(1));
      const Tensor b = random_normal({k, n}, Random(2));
      const Tensor expected = sum(expand_dims(a, 2) * b, 1).value();
      CHECK(gap(matmul(a, b).value(), expected) < 2e-4);
      const Tensor flipped_a = transpose(a).value();
      const Tensor flipped_b = transpose(b).value();
      Tensor out = Tensor::zeros({m, n});
      multiply(MatrixView{flipped_a.values().data(), k, m}.transposed(),
               MatrixView{flipped_b.values().data(), n, k}.transposed(), out.edit().data());
      CHECK(gap(out, expected) < 2e-4);
    }
  });
}

TEST_CASE("one-hots stay sparse, and give the numbers of their dense form") {
  const Tensor hots = one_hot({1, 3, -1, 3, 3, 0}, 4).reshaped({2, 3, 4});
  const std::vector<std::function<Variable(const Variable&)>> uses = {
      [](auto& x) { return concatenate({x, x}); },
      [](auto& x) { return concatenate({x, x}, 0); },
      [](auto& x) { return concatenate({x, x}, 1); },
      [](auto& x) { return mean(x, 1); },
      [](auto& x) { return take(x.value(), std::vector<Index>{1, 1, 0}); },
  };
  for (const auto& use : uses) {
    CHECK(use(hots).value().entries() != nullptr);
    CHECK(gap(use(hots).value(), use(dense(hots)).value()) == 0);
  }
  std::ostringstream printed;
  printed << one_hot({1, 0}, 3);
  CHECK(printed.str() == "[0 1 0]\n[1 0 0]");
}

TEST_CASE("a table's gradient holds only the rows that were used") {
  const auto table = Variable::tracked(Tensor::zeros({70'000, 2}));
  const auto loss = sum(gather(table, ids({69'999, 256, 69'999}))) + sum(gather(table, ids({3})));
  const Tensor gradient = gradients(loss, {table})[0];
  REQUIRE(gradient.sparse_rows() != nullptr);
  CHECK(gradient.sparse_rows()->ids == std::vector<Id>{3, 256, 69'999});
  CHECK(gradient.row(69'999)[1] == 2);
}

TEST_CASE("no gradient passes stop_gradient") {
  const auto x = Variable::tracked(Tensor::full({}, 3));
  CHECK(gradients(x * stop_gradient(x), {x})[0].item() == 3);
}

TEST_CASE("editing a tensor leaves its copies alone") {
  Tensor first({2}, {1, 2});
  const Tensor second = first;
  first.edit()[0] = 9;
  CHECK(second.values()[0] == 1);
}

TEST_CASE("a very long chain of ops neither recurses nor leaks") {
  const auto x = Variable::tracked(Tensor::full({}, 1));
  Variable total = x;
  for (int i = 0; i < 50'000; ++i) total = total + x;
  CHECK(gradients(total, {x})[0].item() == 50'001);
}
