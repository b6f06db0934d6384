#include "models/query/lexicon.hpp"

#include <unicode/normalizer2.h>

#include <mutex>

#include "models/formats/text_rows.hpp"
#include "models/query/short_ngrams.hpp"
#include "models/query/slips.hpp"

namespace models {
namespace {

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

// One spelling for all that differ only in case, or in how their accents are encoded.
std::string folded(std::string_view word) {
  std::string result;
  if (std::ranges::all_of(word, [](char byte) { return (byte & 0x80) == 0; })) {
    for (const char byte : word) result += byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
    return result;
  }
  UErrorCode status = U_ZERO_ERROR;
  const auto* nfc = icu::Normalizer2::getNFCInstance(status);
  if (nfc == nullptr) throw nn::Error("ICU has no normalisation data: {}", u_errorName(status));
  return nfc->normalize(icu::UnicodeString::fromUTF8(word).foldCase(), status).toUTF8String(result);
}

// Both count alike, whatever their lengths.
std::vector<float> halfway(const std::optional<std::vector<float>>& built,
                           std::span<const float> known) {
  if (!built) return {known.begin(), known.end()};
  const auto scale = static_cast<float>(unit_scale(known) / unit_scale(*built));
  std::vector<float> mean = *built;
  for (std::size_t d = 0; d < mean.size(); ++d) mean[d] = (mean[d] + scale * known[d]) / 2;
  return mean;
}

}  // namespace

bool is_sign(std::string_view text) {
  return text == "+" || text == "-" || text == "\u2212" || text == "\u2013";
}

struct Lexicon::Shared {
  explicit Shared(const TrainedModel& model)
      : has_own_pipeline(model.pipeline),
        pipeline(model.pipeline.value_or(Pipeline{.tokenizer = {.lowercase = false}})),
        ngrams(model.ngrams),
        network_words(model.network ? model.network->vocabulary : Vocabulary()) {}

  bool has_own_pipeline;
  Pipeline pipeline;
  std::optional<NgramVectors> ngrams;
  Vocabulary network_words;
  Analyzer analyzer{pipeline};
  Tokenizer tokenizer{pipeline.tokenizer};
  Tokenizer joiner{{.kind = TokenizerKind::whitespace, .lowercase = false}};
  Tokenizer lowering_joiner{{.kind = TokenizerKind::whitespace, .lowercase = true}};

  // These take a while to make, and most queries never need them.
  std::once_flag folding;
  std::optional<Caseless> caseless;
  std::once_flag weighing;
  std::optional<TextVectors> texts;
  std::once_flag summing;
  std::optional<ShortNgrams> short_ngrams;
  std::once_flag indexing;
  std::optional<Slips> slips;
};

Lexicon::Lexicon(const TrainedModel& model)
    : shared_(std::make_shared<Shared>(model)), vectors_(model.vectors) {}

const Pipeline& Lexicon::pipeline() const { return shared_->pipeline; }
bool Lexicon::has_items() const { return pipeline().tokenizer.has_items(); }

std::vector<std::string> Lexicon::tokens(std::string_view text) const {
  return shared_->analyzer.tokens(text);
}

const Caseless& Lexicon::caseless() const {
  std::call_once(shared_->folding, [&] { shared_->caseless.emplace(vectors_); });
  return *shared_->caseless;
}

const TextVectors& Lexicon::text_vectors() const {
  std::call_once(shared_->weighing, [&] { shared_->texts.emplace(vectors_); });
  return *shared_->texts;
}

std::optional<Index> Lexicon::find_spelled(std::string_view word) const {
  if (const auto row = vectors_.find(word); row || !shared_->has_own_pipeline) return row;
  for (const std::string& spelling : shared_->tokenizer.spellings(word)) {
    if (const auto row = vectors_.find(spelling)) return row;
  }
  // Release 0.1.0 kept an id as pandas had saved it.
  if (has_items()) return vectors_.find(std::string(word) + ".0");
  if (pipeline().phrases.empty()) return std::nullopt;
  const auto joined = tokens(word);  // A phrase may have lost a stop word.
  return joined.size() == 1 && joined[0].find('_') != std::string::npos ? vectors_.find(joined[0])
                                                                        : std::nullopt;
}

std::optional<Index> Lexicon::find(std::string_view word) const {
  if (const auto row = find_spelled(word)) return row;
  // fastText tells "King" from "king", and builds whichever it lacks.
  if (has_items() || shared_->ngrams || pipeline().tokenizer.lowercases()) return std::nullopt;
  std::string last;
  for (const Tokenizer* speller : {&shared_->joiner, &shared_->lowering_joiner}) {
    for (const std::string& spelling : speller->spellings(word)) {
      if (const auto row = vectors_.find(spelling)) return row;
      last = spelling;
    }
  }
  return caseless().find(last);
}

std::string Lexicon::spelled_for_ngrams(std::string_view word) const {
  if (!shared_->has_own_pipeline) return std::string(word);
  const auto parts = shared_->tokenizer.tokens(word);
  if (parts.size() == 1) return parts[0];
  return pipeline().tokenizer.lowercases() ? normalize(word, true) : std::string(word);
}

std::optional<std::vector<float>> Lexicon::build(std::string_view word) const {
  if (!shared_->ngrams) return std::nullopt;
  const std::string spelled = spelled_for_ngrams(word);
  auto values = shared_->ngrams->build(spelled);
  // Hashed n-grams are fastText's, and give what it gives.
  if (shared_->ngrams->ngrams.buckets > 0) return values;
  std::call_once(shared_->indexing, [&] { shared_->slips.emplace(vectors_); });
  if (const auto original = shared_->slips->original_of(spelled))
    return halfway(values, vectors_.row(*original));
  if (values) return values;
  std::call_once(shared_->summing, [&] { shared_->short_ngrams.emplace(vectors_); });
  return shared_->short_ngrams->build(spelled);
}

std::optional<Index> Lexicon::find_or_build(std::string_view word) {
  if (const auto found = find(word)) return found;
  if (!shared_->ngrams || (split_fields(word).size() != 1 && !has_items())) return std::nullopt;
  const std::string spelled = spelled_for_ngrams(word);
  if (built_.contains(spelled)) return built_[spelled];
  auto values = build(word);
  if (!values) return std::nullopt;
  notes_.built.push_back(spelled);
  return built_[spelled] = vectors_.add_query_row(spelled, std::move(*values));
}

Index Lexicon::row(std::string_view word) {
  if (const auto found = find_or_build(word)) return *found;
  throw unknown(word);
}

UnknownWord Lexicon::unknown(std::string_view word) const {
  const std::string spelled =
      shared_->has_own_pipeline ? shared_->tokenizer.spellings(word).back() : std::string(word);
  if (std::ranges::count(pipeline().stop_words, spelled) > 0)
    return UnknownWord("\"{:.100}\" has no vector, because it was left out as a stop word", word);
  if (shared_->network_words.find(word) || shared_->network_words.find(spelled))
    return UnknownWord("\"{:.100}\" has no vector: it was in the corpus, but no example trained it",
                       word);
  const auto known = vectors_.vocabulary().words().first(vectors_.size());
  const std::vector<std::string_view> candidates(known.begin(), known.end());
  return UnknownWord("unknown {} \"{:.100}\"{}; the nearest spellings are {:.500}",
                     has_items() ? "item" : "word", word,
                     shared_->ngrams ? ", with no known n-gram" : "",
                     nn::join(nn::nearest_spellings(spelled, candidates, 5)));
}

std::vector<Index> Lexicon::known_words(std::string_view text) {
  if (const auto found = find(text)) return {*found};
  // By other people's rules, an unknown "c++" is not "c".
  const bool is_one_word = !shared_->has_own_pipeline && split_fields(text).size() == 1;
  std::vector<Index> rows;
  for (const std::string& token :
       is_one_word ? std::vector{std::string(trim(text))} : tokens(text)) {
    const auto found = find_or_build(token);
    found ? rows.push_back(*found) : notes_.unknown.push_back(token);
  }
  return rows;
}

std::vector<Index> Lexicon::sentence(std::string_view text) {
  std::vector<Index> rows = known_words(text);
  if (!rows.empty()) return rows;
  if (has_items() || split_fields(text).size() == 1) throw unknown(text);
  throw UnknownWord("no word of \"{:.100}\" is known", text);
}

Index Lexicon::text(std::span<const Index> rows) {
  std::vector<float> values(vectors_.dimensions());
  text_vectors().embed(vectors_, rows, values);
  std::vector<std::string> words;
  for (const Index row : rows) words.emplace_back(vectors_.word(row));
  notes_.in_texts.insert(notes_.in_texts.end(), rows.begin(), rows.end());
  return vectors_.add_query_row(nn::join(words, " "), std::move(values));
}

std::vector<Term> Lexicon::sum(std::string_view expression) {
  if (const auto found = vectors_.find(expression)) return {{*found}};
  auto parts = parts_of(expression, vectors_);
  // A sum may end as on paper: in "=", "= ?" or "= queen".
  const auto equals = std::ranges::find_if(parts, [&](std::string_view part) {
    return part.find('=') != std::string::npos && !vectors_.find(part);
  });
  if (equals != parts.end() && std::any_of(parts.begin(), equals, is_sign))
    parts = parts_of(expression.substr(0, equals->data() - expression.data() + equals->find('=')),
                     vectors_);
  std::vector<Term> terms;
  auto part = parts.begin();
  do {
    const auto sign = part != parts.end() && is_sign(*part) ? *part++ : "+";
    const auto end = std::find_if(part, parts.end(), is_sign);
    if (end == part) {
      throw nn::Error(R"("{:.100}" lacks a word; write a sum as "king - man + woman")", expression);
    }
    const std::string_view words(part->begin(), (end - 1)->end());
    const auto rows = has_items() || end - part == 1 ? std::vector{row(words)} : sentence(words);
    terms.push_back({rows.size() == 1 ? rows[0] : text(rows), sign != "+"});
    part = end;
  } while (part != parts.end());
  return terms;
}

Caseless::Caseless(const WordVectors& vectors) {
  std::vector<std::string> words(vectors.size());
  for (nn::Index i = 0; i < vectors.size(); ++i) words[i] = folded(vectors.word(i));
  folded_ = Vocabulary(std::move(words));
}

std::optional<nn::Index> Caseless::find(std::string_view word) const {
  return folded_.find(folded(word));
}

std::vector<nn::Index> Caseless::earliest() const {
  std::vector<nn::Index> rows;
  for (const std::string& word : folded_.words()) rows.push_back(*folded_.find(word));
  return rows;
}

}  // namespace models
