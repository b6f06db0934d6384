// A vector for every record of a corpus.
#pragma once

#include "models/corpus/builder.hpp"
#include "models/query/lexicon.hpp"

namespace models {

/// A corpus that has gone through a model's pipeline. Its tokens wait on disk.
class Documents {
 public:
  /// `source` says where the text is and how it is stored; the rest of it is the model's to say.
  /// `progress` is told the tokens so far.
  Documents(Lexicon lexicon, CorpusOptions source, const FolderFilter& filter = {},
            const std::function<void(nn::Index)>& progress = {}, const Supply& supply = {});

  nn::Index size() const { return size_; }

  /// Passes on the records' vectors in order, some thousands at a time, and returns how many had no
  /// known word. Theirs are zeros.
  nn::Index embed(const std::function<void(std::span<const float>)>& sink) const;

  nn::Index tokens() const { return scan_.tokens.kept; }
  nn::Index unknown_tokens() const { return unknown_tokens_; }
  nn::Index built_words() const { return std::ssize(lexicon_.notes().built); }
  const SourceNotes& notes() const { return scan_.notes; }

 private:
  Lexicon lexicon_;
  Scan scan_;
  std::vector<nn::Index> rows_;  // Of each of the scan's words, or -1.
  nn::Index size_;
  nn::Index unknown_tokens_ = 0;
};

}  // namespace models
