// The small text files that vectors are measured or aligned with.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "nn/io/files.hpp"

namespace models {

/// Questions "a is to b as c is to d", in named sections.
struct Analogies {
  struct Section {
    std::string name;
    std::vector<std::array<std::string, 4>> questions{};
  };
  std::vector<Section> sections;
};

/// Two words, and how alike people found them.
struct WordPair {
  std::string first;
  std::string second;
  double rating = 0;
};
using WordPairs = std::vector<WordPair>;

/// Words of one vocabulary, each with its counterpart in another.
using Dictionary = std::vector<std::array<std::string, 2>>;

/// The columns to take from a wider table, by name or by number from 1. Without any, the words are
/// taken from the columns that look most like words, and a rating from the first with numbers.
using Columns = std::vector<std::string>;

/// Four words a line; ": name" opens a section.
Analogies read_analogies(const nn::Path& path, const Columns& columns = {});

/// Two words and a rating a line, perhaps under a header. If there was a choice, `rating_column` is
/// set to the name of the one taken.
WordPairs read_word_pairs(const nn::Path& path, const Columns& columns = {},
                          std::string* rating_column = nullptr);

/// Two words a line.
Dictionary read_dictionary(const nn::Path& path, const Columns& columns = {});

}  // namespace models
