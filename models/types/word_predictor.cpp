#include "models/types/word_predictor.hpp"

#include <nlohmann/json.hpp>

#include "nn/nn.hpp"

namespace models {
namespace {

constexpr Index most_layers = 100;

const ModelConfig& predictor_settings(const Task& task) {
  if (task.config.model.output) return task.config.model;
  throw nn::Error("the type {} predicts a word, so its settings must call take_word_predictor",
                  task.config.model.type);
}

nn::Handle<> dense(const ModelConfig& model, Index units, const std::string& activation) {
  return nn::Dense(units, {.activation = activation,
                           .use_bias = model.bias.value_or(Bias::none) != Bias::none,
                           .kernel_initializer = *model.initializer,
                           .bias_initializer = model.bias_initializer.value_or("zeros"),
                           .scalar_bias = model.bias == Bias::scalar});
}

bool has_weights_before(const nn::Symbol& x) {
  return x->layer &&
         (!x->layer->weights().empty() || std::ranges::any_of(x->inputs, has_weights_before));
}

}  // namespace

std::vector<nn::Handle<>> listed_layers(const nn::ObjectList& list) {
  if (list.objects.empty() || std::ssize(list.objects) > most_layers) {
    throw nn::Error("model.layers must have 1 to {} layers, not {}", most_layers,
                    list.objects.size());
  }
  std::vector<nn::Handle<>> layers;
  layers.reserve(list.objects.size());
  for (const auto& text : list.objects) {
    const nn::Json json = nn::Json::parse(text);
    const std::string path = fmt::format("model.layers[{}]", layers.size());
    layers.push_back(nn::layer_from_json(json, path));
    if (json["type"] == "Embedding" && !json.value("input_dim", nn::Json()).is_null())
      throw nn::Error(
          "{}: leave out input_dim, because the input is one-hots and the vocabulary gives its "
          "size",
          path);
  }
  return layers;
}

nn::Symbol as_bags(const Task& task, const nn::Symbol& one_hots) {
  const Bags& bags = task.corpus.bags();
  return bags.are_plain() ? one_hots : nn::Bags(bags.of_words(), bags.rows())(one_hots);
}

nn::Symbol hidden_layers(const Task& task, nn::Symbol x, std::optional<Index> units) {
  const ModelConfig& model = predictor_settings(task);
  if (!has_weights_before(x)) x = as_bags(task, x);
  if (model.layers) {
    for (const auto& layer : listed_layers(*model.layers)) x = layer(x);
    return x;
  }
  x = dense(model, units.value_or(*model.dimensions), model.activation.value_or("linear"))
          .named("hidden")(x);
  return model.dropout > 0 ? nn::Dropout(*model.dropout)(x) : x;
}

Network predict_word(const Task& task, nn::Symbols inputs, const nn::Symbol& hidden) {
  const ModelConfig& model = predictor_settings(task);
  if (model.output == Output::softmax) {
    const auto layer = dense(model, task.words(), "softmax").named("output");
    Network network{inputs, layer(hidden), nn::CategoricalCrossEntropy()};
    network.loss.objective = Objective::softmax;
    network.loss.of = network.output;
    network.output_table = {.weight = layer->weights()[0].variable, .by_column = true};
    return network;
  }
  const bool is_tree = model.output == Output::hierarchical_softmax;
  const auto layer = is_tree ? nn::HierarchicalSoftmax(task.corpus.vocabulary().counts())
                             : nn::NegativeSampling(task.corpus.noise_counts(*model.noise_exponent),
                                                    {*model.negatives, *model.noise_exponent});
  inputs.push_back(nn::Input(task.words()));
  Network network{inputs, layer.named("output")({hidden, inputs.back()}), nn::OutputAsLoss()};
  network.loss.objective = is_tree ? Objective::hierarchical_softmax : Objective::negative_sampling;
  network.loss.of = network.output;
  network.output_table = {layer->weights()[0].variable,
                          is_tree ? Table::Rows::nodes : Table::Rows::words};
  return network;
}

nn::Batch word_examples(const Task& task, nn::Tensors inputs, const std::vector<Id>& targets) {
  nn::Batch batch{std::move(inputs)};
  const bool is_input = task.config.model.output != Output::softmax;
  (is_input ? batch.inputs : batch.targets).push_back(nn::one_hot(targets, task.words()));
  return batch;
}

nn::Dataset window_dataset(const Task& task, Range range,
                           std::function<nn::Batch(const Windows&)> make) {
  return window_dataset(task, range, task.config, std::move(make));
}

nn::Dataset window_dataset(const Task& task, Range range, const WindowOptions& options,
                           std::function<nn::Batch(const Windows&)> make) {
  const auto generator = std::make_shared<const WindowGenerator>(task.corpus, options);
  const Index length = std::max<Index>((1 << 18) / generator->radius(), 16);  // About 2^19 pairs.
  if (range.size() <= length && !generator->varies()) return make(generator->windows(range, 0));
  return {nn::divide_up(range.size(), length),
          [=, make = std::move(make)](Index part, Index epoch) {
            return make(generator->windows(range.piece(part, length), epoch));
          }};
}

}  // namespace models
