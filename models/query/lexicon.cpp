#include "models/query/lexicon.hpp"

#include <algorithm>
#include <mutex>

#include "models/formats/pipeline_file.hpp"
#include "models/formats/text_rows.hpp"
#include "models/query/caseless.hpp"
#include "models/query/text_vectors.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {
using nn::Index;

// Words and signs. A hyphen inside a word is a minus only beside a plus, as in king-man+woman.
std::vector<std::string_view> parts_of(std::string_view expression, const WordVectors& vectors) {
  std::vector<std::string_view> parts;
  for (auto field : split_fields(expression)) {
    const bool packed =
        field.find('+') != std::string_view::npos && field.find("++") == std::string_view::npos;
    while (!field.empty()) {
      auto size = packed ? field.find_first_of("+-") : field.size();
      if (is_sign(field.substr(0, 1))) size = 1;
      if (vectors.find(field)) size = field.size();
      parts.push_back(field.substr(0, size));
      field.remove_prefix(parts.back().size());
    }
  }
  return parts;
}

}  // namespace

Pipeline foreign_pipeline() { return {.tokenizer = {.lowercase = false}}; }

bool is_sign(std::string_view text) {
  return text == "+" || text == "-" || text == "\u2212" || text == "\u2013";
}

struct Lexicon::Rules {
  explicit Rules(const std::optional<Pipeline>& pipeline)
      : is_ours(pipeline),
        has_items(pipeline && pipeline->tokenizer.has_items()),
        analyzer(pipeline.value_or(foreign_pipeline())) {
    if (pipeline) {
      spellers.emplace_back(pipeline->tokenizer);
      stop_words = pipeline->stop_words;
      return;
    }
    for (const bool lowercase : {false, true})
      spellers.emplace_back(
          TokenizerOptions{.kind = TokenizerKind::whitespace, .lowercase = lowercase});
  }

  bool is_ours;
  bool has_items;
  Analyzer analyzer;
  std::vector<Tokenizer> spellers;
  std::vector<std::string> stop_words;
  std::once_flag folding;  // It takes a while, and most queries never need it.
  std::optional<Caseless> caseless;
  std::optional<TextVectors> texts;
};

Lexicon::Lexicon(const VectorFile& file)
    : vectors_(file.vectors),
      rules_(std::make_shared<Rules>(file.model ? read_pipeline(*file.model) : std::nullopt)) {}

std::optional<Index> Lexicon::find(std::string_view word) const {
  if (const auto row = vectors_.find(word)) return row;
  // fastText tells "King" from "king", and builds whichever it lacks.
  if (vectors_.ngrams() && !rules_->is_ours) return std::nullopt;
  std::string last;
  for (const auto& speller : rules_->spellers) {
    for (const auto& spelling : speller.spellings(word)) {
      if (const auto row = vectors_.find(spelling)) return row;
      last = spelling;
    }
  }
  if (rules_->has_items) return std::nullopt;
  if (rules_->is_ours) {  // A phrase may have lost a stop word.
    const auto tokens = rules_->analyzer.tokens(word);
    return tokens.size() == 1 && tokens[0].find('_') != std::string::npos ? vectors_.find(tokens[0])
                                                                          : std::nullopt;
  }
  std::call_once(rules_->folding, [&] { rules_->caseless.emplace(vectors_); });
  return rules_->caseless->find(last);
}

std::optional<Index> Lexicon::find_or_build(std::string_view word) const {
  if (const auto found = find(word)) return found;
  if (!vectors_.ngrams() || split_fields(word).size() != 1) return std::nullopt;
  const auto tokens =
      rules_->is_ours ? rules_->spellers[0].tokens(word) : std::vector<std::string>();
  const auto built = vectors_.build(tokens.size() == 1 ? std::string_view(tokens[0]) : word);
  if (built) notes_.built.emplace_back(vectors_.word(*built));
  return built;
}

Index Lexicon::text(std::span<const Index> rows) const {
  if (!rules_->texts) rules_->texts.emplace(vectors_);
  std::vector<float> values(vectors_.dimensions());
  rules_->texts->embed(vectors_, rows, values);
  std::vector<std::string> words;
  for (const Index row : rows) words.emplace_back(vectors_.word(row));
  notes_.in_texts.insert(notes_.in_texts.end(), rows.begin(), rows.end());
  return vectors_.add_guest(nn::join(words, " "), std::move(values));
}

bool Lexicon::has_items() const { return rules_->has_items; }

void Lexicon::forget() const {
  vectors_.drop_guests();
  notes_ = {};
}

Index Lexicon::term(std::string_view words) const {
  if (rules_->has_items || split_fields(words).size() < 2) return row(words);
  const std::vector<Index> rows = sentence(words, notes_.unknown);
  return rows.size() == 1 ? rows[0] : text(rows);
}

Index Lexicon::row(std::string_view word) const {
  if (const auto found = find_or_build(word)) return *found;
  throw unknown(word, vectors_.ngrams() ? ", with no known n-gram" : "");
}

nn::Error Lexicon::unknown(std::string_view word, std::string_view detail) const {
  const auto known = vectors_.vocabulary().words().first(vectors_.size());
  const auto spellings = rules_->spellers.front().spellings(word);
  if (!spellings.empty() && std::ranges::count(rules_->stop_words, spellings.back()) > 0)
    return nn::Error("\"{:.100}\" has no vector, because it was left out as a stop word", word);
  const std::vector<std::string_view> candidates(known.begin(), known.end());
  const auto nearest =
      nn::nearest_spellings(spellings.empty() ? word : spellings.back(), candidates, 5);
  return nn::Error("unknown {} \"{:.100}\"{}; the nearest spellings are {:.500}",
                   has_items() ? "item" : "word", word, detail, nn::join(nearest));
}

std::vector<Term> Lexicon::sum(std::string_view expression) const {
  if (const auto found = vectors_.find(expression)) return {{*found}};
  const auto parts = parts_of(expression, vectors_);
  std::vector<Term> terms;
  auto part = parts.begin();
  do {
    const auto sign = part != parts.end() && is_sign(*part) ? *part++ : "+";
    const auto end = std::find_if(part, parts.end(), is_sign);
    if (end == part) {
      throw nn::Error(R"("{:.100}" lacks a word; write a sum as "king - man + woman")", expression);
    }
    terms.push_back({term({part->begin(), (end - 1)->end()}), sign != "+"});
    part = end;
  } while (part != parts.end());
  return terms;
}

std::vector<Index> Lexicon::sentence(std::string_view text,
                                     std::vector<std::string>& unknown) const {
  if (const auto found = find(text)) return {*found};
  const auto fields = rules_->has_items ? std::vector{text} : split_fields(text);
  std::vector<Index> rows;
  const auto add = [&](std::string_view part) {
    for (const auto& token : rules_->analyzer.tokens(part)) {
      const auto found = find_or_build(token);
      found ? rows.push_back(*found) : unknown.push_back(token);
    }
  };
  // A field that the tokenizer would split is taken whole if it is a word, such as an item's name.
  const char* start = text.data();
  for (const std::string_view field : fields) {
    const bool is_special = !rules_->is_ours || rules_->spellers[0].tokens(field).size() > 1;
    const auto whole = is_special ? find(field) : std::nullopt;
    if (!whole || (rules_->is_ours && vectors_.word(*whole).find('_') != std::string::npos))
      continue;
    add({start, field.data()});
    rows.push_back(*whole);
    start = field.data() + field.size();
  }
  // By other people's rules, an unknown "c++" is not "c".
  if (rules_->is_ours || fields.size() > 1) add({start, text.data() + text.size()});
  if (!rows.empty()) return rows;
  if (fields.size() == 1) return {row(text)};
  throw nn::Error("no word of \"{:.100}\" is known", text);
}

}  // namespace models
