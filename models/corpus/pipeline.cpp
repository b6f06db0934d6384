#include "models/corpus/pipeline.hpp"

#include "models/corpus/stop_filter.hpp"
#include "models/text/markup.hpp"
#include "models/text/units.hpp"

namespace models {

using Tokens = std::vector<std::string>;

struct Analyzer::State {
  explicit State(Pipeline given) : pipeline(std::move(given)) {}

  // Words that no stop entry has get numbers past those, which say where they are.
  Tokens without_stop_words(const Tokens& tokens) const {
    std::vector<nn::Id> ids;
    for (const std::string& token : tokens)
      ids.push_back(stop_words.find(token).value_or(stop_words.size() + std::ssize(ids)));
    Tokens kept;
    for (const nn::Id id : stop_filter.kept(ids))
      kept.emplace_back(id < stop_words.size() ? stop_words.word(id)
                                               : tokens[id - stop_words.size()]);
    return kept;
  }

  Tokens with_phrases(Tokens tokens) const {
    for (const Phrases& pairs : pipeline.phrases) {
      Tokens joined;
      for (std::size_t i = 0; i < tokens.size(); ++i) {
        joined.push_back(tokens[i]);
        if (i + 1 < tokens.size() && pairs.contains({tokens[i], tokens[i + 1]}))
          joined.back() += "_" + tokens[++i];
      }
      tokens = std::move(joined);
    }
    return tokens;
  }

  Pipeline pipeline;
  Tokenizer tokenizer{pipeline.tokenizer};
  Tally stop_words;
  StopFilter stop_filter{pipeline.stop_words, stop_words, pipeline.tokenizer};
};

Analyzer::Analyzer(Pipeline pipeline) : state_(std::make_shared<State>(std::move(pipeline))) {}

Tokens Analyzer::tokens(std::string_view text) const {
  if (state_->pipeline.tokenizer.has_items())
    return state_->without_stop_words(state_->tokenizer.tokens(text));
  Tokens all;
  Tokens sentence;
  TokenStream stream(state_->tokenizer,
                     [&](std::string_view token) { sentence.emplace_back(token); });
  const bool has_sentences = state_->pipeline.unit == TextUnit::sentence;
  UnitSplitter units(has_sentences ? TextUnit::sentence : TextUnit::line, [&](std::string_view part,
                                                                              Ending ending) {
    stream.write(part);
    if (ending == Ending::nothing) return;
    stream.flush();
    for (std::string& token : state_->with_phrases(state_->without_stop_words(sentence)))
      all.push_back(std::move(token));
    sentence.clear();
  });
  MarkupFilter markup([&](std::string_view part) { units.write(part); });
  state_->pipeline.tokenizer.reads_markup() ? markup.write(text) : units.write(text);
  markup.flush();
  units.end_record();
  return all;
}

}  // namespace models
