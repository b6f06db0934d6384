// The `corpus` and `vocabulary` sections of a config.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/text/tokenizer.hpp"
#include "nn/io/fields.hpp"
#include "nn/io/files.hpp"

namespace models {

enum class CorpusFormat { text, csv, tsv, jsonl };
enum class InvalidBytes { error, replace };
enum class TextUnit { line, sentence, stream };
enum class PhraseScore { mikolov, npmi };
enum class WordOrder { frequency, alphabetical };
enum class Labels { none, ignored, wanted };

/// Setting any of these turns phrases on.
struct PhraseOptions {
  std::optional<nn::Index> passes{};
  std::optional<PhraseScore> score{};
  std::optional<nn::Index> min_count{};
  std::optional<double> threshold{};

  /// A copy with every value set.
  PhraseOptions resolved() const;
  void fields(nn::Fields& fields);
};

struct CorpusOptions {
  nn::TextOrList path{};
  std::optional<CorpusFormat> format{};
  std::optional<std::string> column{};
  std::optional<std::string> label{};
  std::optional<nn::TextOrList> group_by{};
  std::optional<std::string> order_by{};
  std::optional<std::string> time_format{};
  std::optional<nn::TextOrList> where{};
  std::optional<std::string> delimiter{};
  std::string encoding = "utf-8";
  InvalidBytes invalid_bytes = InvalidBytes::error;
  TextUnit unit = TextUnit::line;
  nn::Index skip_characters = 0;
  nn::TextOrList stop_words = std::vector<std::string>{};
  TokenizerOptions tokenizer{};
  PhraseOptions phrases{};
  bool keeps_row_order = false;  ///< Of a group without times. It follows from the model.
  bool has_tied_times =
      false;                 ///< Most events are in sessions that are baskets, despite `order_by`.
  bool marks_times = false;  ///< Makes a sentence of the events of each time.
  Labels labels = Labels::none;       ///< It follows from the model.
  bool has_inherited_column = false;  ///< It is that of a model's table, and this may be none.

  void fields(nn::Fields& fields);

  /// A copy in which what follows from the keys is set. Keys that contradict each other are an
  /// error.
  CorpusOptions resolved() const;

  /// The columns of `group_by`.
  std::vector<std::string> group_columns() const;

  /// The tests of `where`.
  std::vector<std::string> conditions() const;

  /// Makes the relative paths of the corpus and the stop list absolute, against `base`.
  void resolve_paths(const nn::Path& base);

  /// `path` as a list; empty if it is not set.
  std::vector<std::string> paths() const;

  /// The stop list's file, if `stop_words` names one.
  std::optional<nn::Path> stop_file() const;
};

struct VocabularyOptions {
  std::optional<nn::Index> min_count{};  ///< Corpus takes an unset one as 1.
  std::optional<nn::Index> max_size{};
  WordOrder order = WordOrder::frequency;
  bool keeps_base = false;  ///< An earlier vocabulary gains neither words nor counts.
  bool is_text_new =
      true;  ///< To an earlier vocabulary; else it is more of what that was made from.
  /// Decides which words are kept, in place of `min_count` alone.
  std::function<bool(std::string_view word, nn::Index count, nn::Index min_count)> keeps_word{};
  bool pools_rare = false;  ///< Rare words become `unknown_word`. It is the model type's choice.

  void fields(nn::Fields& fields);
};

}  // namespace models
