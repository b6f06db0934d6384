#include "models/text/stop_words.hpp"

#include <absl/strings/str_split.h>

#include <sstream>

#include "models/io/bytes.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

constexpr nn::Index largest_stop_file = 16 << 20;

// NLTK's English list of May 2022: the Snowball project's list, as PostgreSQL ships it, with
// NLTK's additions.
constexpr std::string_view english =
    "i me my myself we our ours ourselves you you're you've you'll you'd your yours yourself "
    "yourselves he him his himself she she's her hers herself it it's its itself they them their "
    "theirs themselves what which who whom this that that'll these those am is are was were be "
    "been being have has had having do does did doing a an the and but if or because as until "
    "while of at by for with about against between into through during before after above below "
    "to from up down in out on off over under again further then once here there when where why "
    "how all any both each few more most other some such no nor not only own same so than too "
    "very s t can will just don don't should should've now d ll m o re ve y ain aren aren't "
    "couldn couldn't didn didn't doesn doesn't hadn hadn't hasn hasn't haven haven't isn isn't "
    "ma mightn mightn't mustn mustn't needn needn't shan shan't shouldn shouldn't wasn wasn't "
    "weren weren't won won't wouldn wouldn't ";

// Words are separated by white space or commas. A word that starts with # or | starts a comment.
std::vector<std::string> listed_words(const std::string& text) {
  const Tokenizer splitter({.kind = TokenizerKind::whitespace});
  std::vector<std::string> words;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line != ",") std::ranges::replace(line, ',', ' ');
    for (auto& word : splitter.tokens(line)) {
      if (word.starts_with('#') || word.starts_with('|')) break;
      words.push_back(std::move(word));
    }
  }
  return words;
}

std::vector<std::string> stop_words(const CorpusOptions& options) {
  if (const auto file = options.stop_file()) {
    if (std::error_code error; !std::filesystem::exists(*file, error)) {
      throw nn::Error("corpus.stop_words must be a list, \"english\" or a file, and there is no {}",
                      file->string());
    }
    const std::string text = read_text(*file, largest_stop_file);
    return options.tokenizer.has_items() ? absl::StrSplit(text, '\n') : listed_words(text);
  }
  const auto* name = std::get_if<std::string>(&options.stop_words);
  if (name == nullptr) return std::get<std::vector<std::string>>(options.stop_words);
  return listed_words(std::string(name->empty() ? "" : english));
}

}  // namespace

std::vector<std::string> stop_tokens(const CorpusOptions& options) {
  // Nothing is deleted from a stop word: "won't" must not stop "wont".
  const Tokenizer tokenizer(
      {.kind = options.tokenizer.kind, .lowercase = options.tokenizer.lowercases()});
  std::vector<std::string> tokens;
  for (const auto& word : stop_words(options)) {
    const auto parts = tokenizer.tokens(word);
    const bool takes_several = options.tokenizer.kind == TokenizerKind::standard;
    if (parts.size() == 1 || (parts.size() > 1 && takes_several))
      tokens.push_back(nn::join(parts, " "));
  }
  return tokens;
}

}  // namespace models
