#include "models/formats/pipeline_file.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "models/formats/model_file.hpp"
#include "models/text/stop_words.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

std::string phrases_name(std::size_t pass) { return fmt::format("phrases/{}", pass); }

// Format 1 has the stop words only in its config, and the phrases only as words.
void recover(const nn::Safetensors& file, Pipeline& pipeline) {
  CorpusOptions options;
  nn::read_fields(
      nn::parse_json(file.text("config"), file.source).at("corpus"),
      [&](nn::Fields& fields) { options.fields(fields); }, "corpus");
  pipeline.unit = options.unit;
  if (!options.stop_file()) pipeline.stop_words = stop_tokens(options);
  if (options.phrases.passes.value_or(0) == 0) return;
  Phrases pairs;
  for (const std::string& word : read_vocabulary(file).words()) {
    for (std::size_t at = 0; (at = word.find('_', at + 1)) != std::string::npos;)
      pairs.emplace(word.substr(0, at), word.substr(at + 1));
  }
  pipeline.phrases.assign(*options.phrases.passes, pairs);
}

}  // namespace

void add_pipeline(nn::Safetensors& file, const Pipeline& pipeline) {
  TokenizerOptions tokenizer = pipeline.tokenizer;
  tokenizer.lowercase = tokenizer.lowercases();
  file.metadata["tokenizer"] =
      nn::write_fields([&](nn::Fields& fields) { tokenizer.fields(fields); }).dump();
  file.metadata["stop_words"] = nn::Json(pipeline.stop_words).dump();
  if (pipeline.unit == TextUnit::sentence) file.metadata["unit"] = "sentence";
  for (std::size_t pass = 0; pass < pipeline.phrases.size(); ++pass) {
    std::string lines;
    for (const auto& [first, second] : pipeline.phrases[pass])
      lines += fmt::format("{}\t{}\n", first, second);
    file.add(phrases_name(pass), std::vector(lines.begin(), lines.end()));
  }
}

Pipeline read_pipeline(const nn::Safetensors& file) {
  Pipeline pipeline{.tokenizer = {.kind = TokenizerKind::unicode}};
  nn::read_fields(
      nn::parse_json(file.text("tokenizer"), "the model's tokenizer"),
      [&](nn::Fields& fields) { pipeline.tokenizer.fields(fields); }, "tokenizer");
  if (!file.metadata.contains("stop_words")) {
    if (file.metadata.contains("config")) recover(file, pipeline);
    return pipeline;
  }
  nn::parse_json(file.text("stop_words"), "the model's stop words").get_to(pipeline.stop_words);
  if (file.metadata.contains("unit")) pipeline.unit = TextUnit::sentence;
  while (file.arrays.contains(phrases_name(pipeline.phrases.size()))) {
    std::istringstream lines(
        std::string(file.array(phrases_name(pipeline.phrases.size()), "U8").bytes));
    Phrases& pairs = pipeline.phrases.emplace_back();
    for (std::string first, second;
         std::getline(lines, first, '\t') && std::getline(lines, second);)
      pairs.emplace_hint(pairs.end(), first, second);
  }
  return pipeline;
}

}  // namespace models
