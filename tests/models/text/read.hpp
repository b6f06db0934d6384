// Corpora from a line of JSON, and back to text.
#pragma once

#include <nlohmann/json.hpp>

#include "models/corpus/builder.hpp"
#include "models/run/output_folder.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace testing {

/// `keys` is the inside of a config's corpus section.
inline models::Corpus read_corpus(const nn::Path& path, const std::string& keys = {},
                                  const models::VocabularyOptions& vocabulary = {},
                                  const models::Vocabulary* base = nullptr) {
  models::CorpusOptions options{.path = path.string()};
  nn::read_fields(nn::parse_json("{" + keys + "}", "test"),
                  [&](nn::Fields& fields) { options.fields(fields); });
  options.resolve_paths(path.parent_path());
  models::CorpusBuilder builder(options);
  builder.read({}, models::skip_results);
  return {std::move(builder).finish(), vocabulary, base};
}

/// One line for each sentence. It checks on the way that the corpus's figures agree with it.
inline std::string text_of(const models::Corpus& corpus) {
  std::vector<nn::Id> ids(corpus.size());
  corpus.read(0, ids);
  std::vector<nn::Index> counts(corpus.vocabulary().size());
  std::string text;
  for (const nn::Id id : ids) {
    if (id == models::Corpus::sentence_end) {
      text.at(text.size() - 1) = '\n';
    } else {
      text.append(corpus.vocabulary().word(id)).append(" ");
      ++counts[id];
    }
  }
  const auto& tokens = corpus.tokens();
  CHECK(std::ranges::equal(counts, corpus.counts()));
  CHECK(corpus.size() == tokens.kept + corpus.sentences());
  CHECK(tokens.read == tokens.stopped + tokens.filtered + tokens.too_long + tokens.joined +
                           tokens.rare + tokens.kept);
  return text;
}

inline std::string repeat(std::string_view text, int times) {
  std::string repeated;
  while (times-- > 0) repeated += text;
  return repeated;
}

/// The sentences of a file with these bytes.
inline std::string sentences(std::string_view bytes, const std::string& keys = {},
                             const std::string& name = "corpus.txt") {
  const Scratch scratch;
  return text_of(read_corpus(scratch.write(name, bytes), keys));
}

}  // namespace testing
