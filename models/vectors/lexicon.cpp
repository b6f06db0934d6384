#include "models/vectors/lexicon.hpp"

#include <nlohmann/json.hpp>

#include "models/vectors/text_rows.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {
using nn::Index;

TokenizerOptions tokenizer_of(const VectorFile& file) {
  TokenizerOptions options;
  if (const auto saved = file.metadata.find("tokenizer"); saved != file.metadata.end()) {
    nn::read_fields(
        nn::parse_json(saved->second, "the model's tokenizer"),
        [&](nn::Fields& fields) { options.fields(fields); }, "tokenizer");
  }
  return options;
}

// Words and signs. A hyphen inside a word is a minus only beside a plus, as in king-man+woman.
std::vector<std::string_view> parts_of(std::string_view expression, const WordVectors& vectors) {
  std::vector<std::string_view> parts;
  for (auto field : split_fields(expression)) {
    const bool packed = field.find('+') != std::string_view::npos;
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

bool is_sign(std::string_view text) {
  return text == "+" || text == "-" || text == "\u2212" || text == "\u2013";
}

Lexicon::Lexicon(const VectorFile& file)
    : vectors_(file.vectors),
      has_tokenizer_(file.metadata.contains("tokenizer")),
      tokenizer_(tokenizer_of(file)) {
  const auto spaces = [](bool lowercase) {
    return Tokenizer({.kind = TokenizerKind::whitespace, .lowercase = lowercase});
  };
  spellers_ = has_tokenizer_ ? std::vector{tokenizer_} : std::vector{spaces(false), spaces(true)};
}

std::optional<Index> Lexicon::find(std::string_view word) const {
  if (const auto row = vectors_.find(word)) return row;
  for (const auto& speller : spellers_) {
    for (const auto& spelling : speller.spellings(word)) {
      if (const auto row = vectors_.find(spelling)) return row;
    }
  }
  return std::nullopt;
}

Index Lexicon::row(std::string_view word) const {
  if (const auto found = find(word)) return *found;
  const auto known = vectors_.vocabulary().words().first(vectors_.size());
  const auto spellings = spellers_.front().spellings(word);
  const std::vector<std::string_view> candidates(known.begin(), known.end());
  const auto nearest =
      nn::nearest_spellings(spellings.empty() ? word : spellings.back(), candidates, 5);
  throw nn::Error("unknown word \"{:.100}\"; the nearest spellings are {:.500}", word,
                  nn::join(nearest));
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
    terms.push_back({row({part->begin(), (end - 1)->end()}), sign != "+"});
    part = end;
  } while (part != parts.end());
  return terms;
}

std::vector<Index> Lexicon::sentence(std::string_view text,
                                     std::vector<std::string>& unknown) const {
  if (const auto found = find(text)) return {*found};
  const auto fields = split_fields(text);
  std::vector<Index> rows;
  // By other people's rules, an unknown "c++" is not "c".
  for (std::size_t i = 0; i < fields.size() && (has_tokenizer_ || fields.size() > 1); ++i) {
    const auto tokens =
        find(fields[i]) ? std::vector{std::string(fields[i])} : tokenizer_.tokens(fields[i]);
    for (const auto& token : tokens) {
      const auto found = find(token);
      found ? rows.push_back(*found) : unknown.push_back(token);
    }
  }
  if (!rows.empty()) return rows;
  if (fields.size() == 1) return {row(text)};
  throw nn::Error("no word of \"{:.100}\" is known", text);
}

}  // namespace models
