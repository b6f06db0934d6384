#include "models/run/predictor.hpp"

#include <nlohmann/json.hpp>

#include "models/text/stop_words.hpp"
#include "models/training.hpp"
#include "models/vectors/model_file.hpp"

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
      caveat_(file.metadata.contains("caveat") ? file.text("caveat") : "") {
  if (file.metadata.contains("stop_words")) {
    stop_words_ = nn::parse_json(file.text("stop_words"), file.source).get<std::set<std::string>>();
  } else if (!config_.corpus.stop_file()) {  // Format 1 has them only in its config.
    for (const std::string& word : stop_tokens(config_.corpus)) stop_words_.insert(word);
  }
}

std::vector<Id> Predictor::read(std::string_view text, std::vector<std::string>& unknown) const {
  std::vector<std::string> tokens = Tokenizer(config_.corpus.tokenizer).tokens(text);
  std::erase_if(tokens, [&](const std::string& token) { return stop_words_.contains(token); });
  // Each pass of phrases can double a token's words.
  const Index longest = Index{1} << std::min<Index>(config_.corpus.phrases.passes.value_or(0), 8);
  std::vector<Id> ids;
  for (auto first = tokens.begin(); first != tokens.end();) {
    auto last = first + std::min(longest, tokens.end() - first);
    const auto phrase = [&] { return vocabulary_.find(nn::join(std::vector(first, last), "_")); };
    while (last - first > 1 && !phrase()) --last;
    if (!phrase()) unknown.push_back(*first);
    const std::optional<Id> id = phrase() ? phrase() : vocabulary_.find(unknown_word);
    if (!id) {
      const std::vector<std::string_view> known(vocabulary_.words().begin(),
                                                vocabulary_.words().end());
      throw nn::Error("unknown word \"{:.100}\"; the nearest spellings are {:.500}", *first,
                      nn::join(nn::nearest_spellings(*first, known, 5)));
    }
    ids.push_back(*id);
    first = last;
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
