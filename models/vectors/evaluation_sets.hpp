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

/// Four words a line; ": name" opens a section.
Analogies read_analogies(const nn::Path& path);

/// Two words and a rating a line, perhaps under a header.
WordPairs read_word_pairs(const nn::Path& path);

/// Two words a line.
Dictionary read_dictionary(const nn::Path& path);

}  // namespace models
