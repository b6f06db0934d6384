#include "models/model_type.hpp"

#include <nlohmann/json.hpp>

namespace models {
namespace {

constexpr Index most_layers = 100;

std::map<std::string, ModelType>& registry() {
  static std::map<std::string, ModelType> types;
  return types;
}

std::vector<nn::Handle<>> listed_layers(const nn::ObjectList& list) {
  if (list.objects.empty() || std::ssize(list.objects) > most_layers) {
    throw nn::Error("model.layers must have 1 to {} layers, not {}", most_layers,
                    list.objects.size());
  }
  std::vector<nn::Handle<>> layers;
  layers.reserve(list.objects.size());
  for (const auto& text : list.objects) {
    layers.push_back(
        nn::layer_from_json(nn::Json::parse(text), fmt::format("model.layers[{}]", layers.size())));
  }
  return layers;
}

nn::Handle<> dense(const ModelConfig& model, Index units, const std::string& activation) {
  return nn::Dense(units, {.activation = activation,
                           .use_bias = model.bias.value_or(Bias::none) != Bias::none,
                           .kernel_initializer = *model.initializer,
                           .bias_initializer = model.bias_initializer.value_or("zeros"),
                           .scalar_bias = model.bias == Bias::scalar});
}

Settings chosen(const Config& config, Index tokens) {
  if (config.model.layers) listed_layers(*config.model.layers);
  Settings settings(config, tokens);
  model_type(config.model.type).settings(settings);
  settings.finish();
  return settings;
}

}  // namespace

bool register_model_type(const std::string& name, ModelType type) {
  if (!registry().emplace(name, std::move(type)).second)
    throw nn::Error("two model types are registered as \"{}\"", name);
  return true;
}

const ModelType& model_type(const std::string& name) {
  if (!registry().contains(name))
    throw nn::Error("there is no model type \"{}\"{}", name,
                    nn::did_you_mean(name, model_type_names()));
  return registry().at(name);
}

std::vector<std::string> model_type_names() { return nn::names_in(registry()); }

Config resolve(const Config& config, Index tokens) {
  const Settings settings = chosen(config, tokens);
  if (const auto keys = settings.unused(); !keys.empty()) {
    throw nn::Error(
        "{} {} no effect with the other settings of this {} model on the {}: remove {}, or use "
        "null",
        nn::join(keys, " and "), keys.size() == 1 ? "has" : "have", config.model.type,
        is_fused(settings.used) ? "fused trainer" : "layer graph",
        keys.size() == 1 ? "it" : "them");
  }
  return settings.used;
}

std::vector<std::string> unused_settings(const Config& config) {
  return chosen(config, 1).unused();
}

nn::Symbol hidden_layers(const Task& task, nn::Symbol x) {
  const ModelConfig& model = task.config.model;
  if (model.layers) {
    for (const auto& layer : listed_layers(*model.layers)) x = layer(x);
    return x;
  }
  x = dense(model, *model.dimensions, model.activation.value_or("linear")).named("hidden")(x);
  return model.dropout > 0 ? nn::Dropout(*model.dropout)(x) : x;
}

Network predict_word(const Task& task, nn::Symbols inputs, const nn::Symbol& hidden) {
  const ModelConfig& model = task.config.model;
  if (model.output == Output::softmax) {
    return {inputs, dense(model, task.words(), "softmax").named("output")(hidden),
            nn::CategoricalCrossEntropy()};
  }
  const auto counts = task.corpus.vocabulary().counts();
  const auto layer = model.output == Output::negative_sampling
                         ? nn::NegativeSampling(counts, {*model.negatives, *model.noise_exponent})
                         : nn::HierarchicalSoftmax(counts);
  inputs.push_back(nn::Input(task.words()));
  return {inputs, layer.named("output")({hidden, inputs.back()}), nn::OutputAsLoss()};
}

nn::Batch word_examples(const Task& task, nn::Tensors inputs, const std::vector<Id>& targets) {
  nn::Batch batch{std::move(inputs)};
  const bool is_input = task.config.model.output != Output::softmax;
  (is_input ? batch.inputs : batch.targets).push_back(nn::one_hot(targets, task.words()));
  return batch;
}

nn::Dataset window_dataset(const Task& task, Range range,
                           std::function<nn::Batch(const Windows&)> make) {
  const auto generator = std::make_shared<const WindowGenerator>(task.corpus, task.config);
  const Index length = std::max<Index>((1 << 18) / generator->radius(), 16);  // About 2^19 pairs.
  if (range.size() <= length && !generator->varies()) return make(generator->windows(range, 0));
  return {nn::divide_up(range.size(), length),
          [=, make = std::move(make)](Index part, Index epoch) {
            return make(generator->windows(range.piece(part, length), epoch));
          }};
}

}  // namespace models
