#include <nlohmann/json.hpp>

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"
#include "nn/layers/recurrent.hpp"

namespace nn {
namespace {

class BidirectionalLayer : public Layer {
 public:
  BidirectionalLayer() = default;
  BidirectionalLayer(const Handle<>& layer, std::string merge_mode)
      : layer_{layer_to_json(*layer).dump()}, merge_mode_(std::move(merge_mode)) {}

  void build(const Shapes& inputs) override {
    sequence(only(inputs));
    Json settings = layer_to_json(*layer_from_json(Json::parse(layer_.text)));
    if (!settings.contains("go_backwards") || settings["go_backwards"])
      throw Error("it needs a recurrent layer that goes forwards");
    forward_ = layer_from_json(settings).named("forward");
    settings["go_backwards"] = true;
    backward_ = layer_from_json(settings).named("backward");
  }

  Variable call(const Variables& inputs, Context& context) override {
    const Variable forward = forward_(inputs, context);
    const Variable backward = backward_(inputs, context).without_mask();
    if (forward.shape().size() == 2) return merged(forward, backward);
    Variables steps = unstack(backward, 1);
    std::ranges::reverse(steps);
    const Variable y = merged(forward, stack(steps, 1));
    return y.has_padding() ? y * padding_mask(y) : y;
  }

  Index part_size(const Variables& inputs) const override { return forward_->part_size(inputs); }

  void fields(Fields& fields) override {
    fields("layer", layer_, {.required = true});
    fields("merge_mode", merge_mode_, {.choices = {"concat", "sum", "mul", "ave"}});
  }

 private:
  Variable merged(const Variable& a, const Variable& b) const {
    if (merge_mode_ == "concat") return concatenate({a, b});
    if (merge_mode_ == "sum") return a + b;
    if (merge_mode_ == "mul") return a * b;
    if (merge_mode_ == "ave") return (a + b) / 2;
    throw Error(R"(its merge_mode must be "concat", "sum", "mul" or "ave")");
  }

  Object layer_;
  std::string merge_mode_ = "concat";
  Handle<> forward_;
  Handle<> backward_;
};

const bool bidirectional_registered = register_layer<BidirectionalLayer>(
    "Bidirectional", {R"({"layer": {"type": "GRU", "units": 2, "return_sequences": true}})"});

}  // namespace

Handle<> Bidirectional(const Handle<>& layer, const std::string& merge_mode) {
  return make<BidirectionalLayer>(layer, merge_mode);
}

}  // namespace nn
