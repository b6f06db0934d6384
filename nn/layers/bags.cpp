#include "nn/layers/bags.hpp"

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"

namespace nn {
namespace {

// A float holds whole numbers only up to this, so a bag's start is kept as two digits in this base.
constexpr Index exact_floats = 1 << 24;

class BagsLayer : public Layer {
 public:
  BagsLayer() = default;
  BagsLayer(const Entries& bags, Index size) : size_(size), entries_(std::ssize(bags.columns)) {
    if (size > exact_floats) throw Error("bags can hold {} rows, not {}", exact_floats, size);
    std::vector<float> digits;
    for (const Index start : bags.starts) {
      const Index high = start / exact_floats;
      digits.insert(digits.end(),
                    {static_cast<float>(high), static_cast<float>(start % exact_floats)});
    }
    given_ = {{"starts", Tensor({std::ssize(bags.starts), 2}, digits)},
              {"rows", ids(bags.columns)},
              {"shares", Tensor({entries_}, bags.weights)}};
  }

  void build(const Shapes& inputs) override {
    const Initializer zeros = [](const Shape& shape, Random) { return Tensor::zeros(shape); };
    starts_ = add_weight("starts", {only(inputs).back() + 1, 2}, zeros, false);
    rows_ = add_weight("rows", {entries_}, zeros, false);
    shares_ = add_weight("shares", {entries_}, zeros, false);
    for (auto& [weight, values] : std::exchange(given_, {})) set_weight(weight, std::move(values));
  }

  Variable call(const Variables& inputs, Context& /*context*/) override {
    const Tensor& input = only(inputs).value();
    Shape shape = input.shape();
    shape.back() = size_;
    if (input.size() == 0) return Tensor::zeros(shape);
    if (input.entries())
      return Variable(Tensor(shape, expanded(*input.entries()))).with_mask(inputs[0].mask());
    const Tensor each = one_hot(in_order<Id>(input.columns()), input.columns());
    return matmul(inputs[0], Tensor({input.columns(), size_}, expanded(*each.entries())));
  }

  void fields(Fields& fields) override {
    fields("size", size_, {.min = 1, .max = exact_floats, .required = true});
    fields("entries", entries_, {.min = 1, .required = true});
  }

 private:
  Index start(Index bag) const {
    const auto digits = starts_.value().row(bag);
    const double at = double{digits[0]} * exact_floats + digits[1];
    if (!(at >= 0 && at <= static_cast<double>(entries_)))
      throw Error("a bag starts outside its {} entries", entries_);
    return static_cast<Index>(at);
  }

  Entries expanded(const Entries& classes) const {
    const auto rows = rows_.value().values();
    const auto shares = shares_.value().values();
    Entries result;
    for (std::size_t example = 0; example + 1 < classes.starts.size(); ++example) {
      for (Index i = classes.starts[example]; i < classes.starts[example + 1]; ++i) {
        for (Index at = start(classes.columns[i]), end = start(classes.columns[i] + 1); at < end;
             ++at)
          result.add(static_cast<Id>(rows[at]), classes.weights[i] * shares[at]);
      }
      result.end_row();
    }
    return result;
  }

  Index size_ = 1;
  Index entries_ = 1;
  std::map<std::string, Tensor> given_;  // Until it is built.
  Variable starts_;
  Variable rows_;
  Variable shares_;
};

const bool bags_registered = register_layer<BagsLayer>("Bags", {R"({"size": 3, "entries": 2})"});

}  // namespace

Handle<> Bags(const Entries& bags, Index size) { return make<BagsLayer>(bags, size); }

}  // namespace nn
