#include "models/run/predictor.hpp"

#include "models/training.hpp"
#include "models/vectors/model_file.hpp"
#include "models/vectors/pipeline_file.hpp"

namespace models {
namespace {

Config next_word_config(const nn::Safetensors& file) {
  if (!file.metadata.contains("config") || !file.metadata.contains("graph"))
    throw nn::Error("{} holds no network from train, so it cannot predict words", file.source);
  Config config = stored_config(file);
  if (!model_type(config.model.type).prompt) {
    throw nn::Error("a {} model does not predict the next word: train a language_model",
                    config.model.type);
  }
  if (config.model.output != Output::softmax)
    throw nn::Error("only a model whose model.output is \"softmax\" gives probabilities of words");
  return config;
}

nn::Safetensors open_model(const nn::Path& path) {
  if (model_path(path).extension() != ".safetensors") {
    throw nn::Error("{} is not a model: give an output folder of train, or its model.safetensors",
                    path.string());
  }
  return nn::Safetensors::open(model_path(path));
}

}  // namespace

Predictor::Predictor(const nn::Path& path) : Predictor(open_model(path)) {}

Predictor::Predictor(const nn::Safetensors& file)
    : config_(next_word_config(file)),
      network_(nn::Graph::restore(file)),
      vocabulary_(read_network_vocabulary(file)),
      analyzer_(read_pipeline(file).value()),
      caveat_(file.metadata.contains("caveat") ? file.text("caveat") : "") {}

std::vector<Id> Predictor::read(std::string_view text, std::vector<std::string>& unknown) const {
  std::vector<Id> ids;
  for (const std::string& token : analyzer_.tokens(text)) {
    std::optional<Id> id = vocabulary_.find(token);
    if (!id) unknown.push_back(token);
    if (!id) id = vocabulary_.find(unknown_word);
    if (!id) {
      const std::vector<std::string_view> known(vocabulary_.words().begin(),
                                                vocabulary_.words().end());
      throw nn::Error("unknown word \"{:.100}\"; the nearest spellings are {:.500}", token,
                      nn::join(nn::nearest_spellings(token, known, 5)));
    }
    ids.push_back(*id);
  }
  return ids;
}

nn::Tensor Predictor::next(std::span<const Id> words) const {
  const nn::NoGradients pause;
  const auto inputs = model_type(config_.model.type).prompt(config_, words, vocabulary_.size());
  return nn::log(network_.call(inputs)[0]).value();
}

std::vector<Id> Predictor::generate(std::vector<Id> words, Index count, nn::Random random,
                                    float temperature) const {
  const auto unknown = vocabulary_.find(unknown_word);
  for (Index i = 0; i < count; ++i) {
    nn::Tensor logits = next(words);
    if (unknown) logits.edit()[*unknown] = -INFINITY;
    words.push_back(nn::categorical(logits, random, temperature)[0]);
  }
  return {words.end() - count, words.end()};
}

}  // namespace models
