#include "models/text/options.hpp"

#include "nn/base/error.hpp"

namespace models {

namespace {

std::vector<std::string> as_list(const nn::TextOrList& value) {
  const auto* one = std::get_if<std::string>(&value);
  if (one == nullptr) return std::get<std::vector<std::string>>(value);
  return one->empty() ? std::vector<std::string>{} : std::vector{*one};
}

}  // namespace

void TokenizerOptions::fields(nn::Fields& fields) {
  fields(
      "tokenizer", kind,
      {.help = "What a token is: a word of any language, or an emoji, hashtag or link; a word "
               "alone; whatever lies between white space; a run of the letters a to z; or an item, "
               "kept exactly. group_by and separator choose items.",
       .choices = {"standard", "unicode", "whitespace", "letters", "items"}});
  fields("lowercase", lowercase, {.help = "Lower-case the text."});
  fields("delete_characters", delete_characters,
         {.help = "Characters to delete before the text is split."});
  fields("drop_digits", drop_digits, {.help = "Drop every token that holds a digit."});
  fields("separator", separator,
         {.help = "Splits each line or cell into items, as \",\" does for baskets."});
}

PhraseOptions PhraseOptions::resolved() const {
  const bool npmi = score == PhraseScore::npmi;
  if (npmi && threshold && (*threshold < -1 || *threshold >= 1)) {
    throw nn::Error("corpus.phrases.threshold must be from -1 to below 1 for npmi, not {}; try 0.5",
                    *threshold);
  }
  return {.passes = passes.value_or(score || min_count || threshold ? 1 : 0),
          .score = score.value_or(PhraseScore::mikolov),
          .min_count = min_count.value_or(5),
          .threshold = threshold.value_or(npmi ? 0.5 : 10)};
}

void PhraseOptions::fields(nn::Fields& fields) {
  fields("passes", passes,
         {.help = "Rounds of joining pairs: 1 finds new_york, 2 also new_york_times. Unset: 1 if "
                  "another key here is set, else 0.",
          .min = 0,
          .max = 4});
  fields("score", score,
         {.help = "How a pair is scored; mikolov is gensim's default.",
          .choices = {"mikolov", "npmi"}});
  fields("min_count", min_count, {.help = "Never join a pair seen less often.", .min = 1});
  fields("threshold", threshold, {.help = "Join a pair that scores more."});
}

void CorpusOptions::fields(nn::Fields& fields) {
  fields("path", path,
         {.help = "A file, a folder, \"-\" for standard input, or a list of them; files may be "
                  "compressed."});
  fields("format", format,
         {.help = "How the files hold their text. Unset: each file's name and first line decide.",
          .choices = {"text", "csv", "tsv", "jsonl"}});
  fields("column", column,
         {.help = "The column or JSON field with the text or the item. A number counts columns "
                  "from 1, in a table without a header.",
          .takes_number = true});
  fields("label", label,
         {.help = "For a classifier: the column or JSON field with each text's label. Unset: the "
                  "one called label; in plain text, fastText's label word.",
          .takes_number = true});
  fields("group_by", group_by,
         {.help = "In a table with a row for each event: the column, or the columns, that tell the "
                  "session or basket.",
          .takes_number = true});
  fields("order_by", order_by,
         {.help = "The column with each event's time, as a number or an ISO date.",
          .takes_number = true});
  fields("time_format", time_format,
         {.help = "How the times of order_by are written, such as \"%d/%m/%Y %H:%M\", if they are "
                  "neither numbers nor ISO dates."});
  fields("where", where,
         {.help = "Keep only the rows that pass a test, or each of a list, such as event=purchase "
                  "or rating>=4. Several values that a column should equal are a choice."});
  fields("delimiter", delimiter,
         {.help = "What stands between the cells of a table, such as \"::\". Unset: a comma, a "
                  "semicolon or a tab, as each file shows; in a log, also \"|\"."});
  fields("encoding", encoding,
         {.help = "The encoding of files without a byte-order mark, such as windows-1252."});
  fields("invalid_bytes", invalid_bytes,
         {.help = "What a byte that the encoding does not allow causes: an error, or a replacement "
                  "character, which is counted.",
          .choices = {"error", "replace"}});
  fields("unit", unit,
         {.help = "What a window stays within: a line or record, a sentence found in wrapped "
                  "prose, or the whole text.",
          .choices = {"line", "sentence", "stream"}});
  fields("skip_characters", skip_characters,
         {.help = "Characters to skip at the start of each file.", .min = 0});
  fields("stop_words", stop_words,
         {.help = "Words to leave out: a list, \"english\", or the path of a file of them."});
  tokenizer.fields(fields);
  fields.section("phrases", "Join words that belong together, as in new_york; any key turns it on.",
                 [this](nn::Fields& inner) { phrases.fields(inner); });
}

CorpusOptions CorpusOptions::resolved() const {
  CorpusOptions result = *this;
  TokenizerOptions& rules = result.tokenizer;
  if (group_by || rules.separator) {
    if (rules.kind != TokenizerOptions().kind && !rules.has_items())
      throw nn::Error(
          "corpus.group_by and corpus.separator keep each item whole: remove corpus.tokenizer");
    rules.kind = TokenizerKind::items;
  }
  rules.lowercase = rules.lowercases();
  result.phrases = phrases.resolved();
  if (rules.separator == "\\t") rules.separator = "\t";  // As a shell passes it on.
  if (rules.separator == "") throw nn::Error("corpus.separator cannot be empty");
  if (delimiter == "\\t") result.delimiter = "\t";
  if (delimiter == "") throw nn::Error("corpus.delimiter cannot be empty");
  if ((delimiter || where) && format == CorpusFormat::text)
    throw nn::Error(
        "corpus.delimiter and corpus.where are for tables, so corpus.format cannot be \"text\"");
  if (label && format == CorpusFormat::text && !has_inherited_column)
    throw nn::Error("corpus.label names a column, so corpus.format cannot be \"text\"");
  if (labels != Labels::none && (rules.has_items() || unit != TextUnit::line))
    throw nn::Error("a classifier takes each record as one text: remove corpus.{}",
                    rules.has_items() ? "group_by and corpus.separator" : "unit");
  if (time_format && !order_by)
    throw nn::Error("corpus.time_format is that of corpus.order_by, which is not set");
  if (group_by && group_columns().empty()) throw nn::Error("corpus.group_by names no column");
  if (order_by && !group_by)
    throw nn::Error(
        "corpus.order_by orders the events of a session: set corpus.group_by to the column that "
        "tells the session");
  for (const auto& [key, is_set] :
       {std::pair{"delete_characters", !rules.delete_characters.empty()},
        {"drop_digits", rules.drop_digits},
        {"phrases", result.phrases.passes > 0},
        {"unit", unit != TextUnit::line}}) {
    if (is_set && rules.has_items())
      throw nn::Error("corpus.{} is for text, not for items: remove it", key);
  }
  return result;
}

std::vector<std::string> CorpusOptions::group_columns() const {
  return as_list(group_by.value_or(""));
}

std::vector<std::string> CorpusOptions::conditions() const { return as_list(where.value_or("")); }

void CorpusOptions::resolve_paths(const nn::Path& base) {
  const auto resolve = [&](std::string& name) {
    if (!name.empty() && name != "-") name = std::filesystem::absolute(base / name).string();
  };
  if (auto* list = std::get_if<std::vector<std::string>>(&path)) {
    for (auto& name : *list) resolve(name);
  } else {
    resolve(std::get<std::string>(path));
  }
  if (stop_file()) resolve(std::get<std::string>(stop_words));
}

std::vector<std::string> CorpusOptions::paths() const { return as_list(path); }

std::optional<nn::Path> CorpusOptions::stop_file() const {
  const auto* name = std::get_if<std::string>(&stop_words);
  if (name == nullptr || name->empty() || *name == "english") return std::nullopt;
  return *name;
}

void VocabularyOptions::fields(nn::Fields& fields) {
  fields(
      "min_count", min_count,
      {.help = "Leave out words seen less often. Unset: from the size of the corpus.", .min = 1});
  fields("max_size", max_size,
         {.help = "Keep at most this many words, the most frequent.",
          .min = 1,
          .max = std::numeric_limits<nn::Id>::max()});
  fields("order", order,
         {.help = "The order of the words; equal counts are in alphabetical order.",
          .choices = {"frequency", "alphabetical"}});
}

}  // namespace models
