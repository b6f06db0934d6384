// The words of a model, in the order of its rows.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nn/base/index.hpp"
#include "nn/base/lifetimes.hpp"

namespace models {

using nn::Id;
using nn::Index;

/// Stands for every rare word, in a model that must not join their neighbours.
constexpr std::string_view unknown_word = "<unk>";

/// Words and their counts, by id. It never changes, so copies share their memory.
class Vocabulary {
 public:
  Vocabulary();

  /// Without `counts`, every count is zero. `find` gives the first of a repeated word.
  explicit Vocabulary(std::vector<std::string> words, std::vector<nn::Index> counts = {});

  nn::Index size() const;
  std::string_view word(nn::Index id) const&;
  nn::Index count(nn::Index id) const;
  std::span<const std::string> words() const&;
  std::span<const nn::Index> counts() const&;
  std::optional<nn::Id> find(std::string_view word) const;

  /// The first `count` words.
  Vocabulary first(nn::Index count) const;

  nn::Kept<std::string_view> word(nn::Index id) const&& { return {word(id), table_}; }
  nn::Kept<std::span<const std::string>> words() const&& { return {words(), table_}; }
  nn::Kept<std::span<const nn::Index>> counts() const&& { return {counts(), table_}; }

 private:
  struct Table;
  std::shared_ptr<const Table> table_;
};

/// The ids of up to `count` words, the most frequent first.
std::vector<nn::Index> frequent_words(const Vocabulary& vocabulary, nn::Index count);

}  // namespace models
