// The larger parts of the page's data, as JSON. `Data` in data.js describes them.
#pragma once

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "models/trace/forward_passes.hpp"
#include "models/training.hpp"

namespace cli {

constexpr nn::Index map_axes = 3;

/// The page's own numbering of the corpus's words and n-grams, in the order in which they are met.
class Names {
 public:
  explicit Names(const models::Corpus& corpus) : corpus_(corpus) {}
  nn::Index operator()(nn::Index id);

  /// That of a word.
  nn::Index of(std::string_view word) { return (*this)(corpus_.vocabulary().find(word).value()); }

  std::vector<std::string> list;

 private:
  const models::Corpus& corpus_;
  std::unordered_map<nn::Index, nn::Index> places_;
};

inline double rounded(double value, double steps) { return std::round(value * steps) / steps; }

/// Where the words are at each epoch. Beyond three dimensions, every epoch is seen along the last
/// one's principal components.
nn::Json map_data(const models::Training& training, std::span<const nn::Index> words);

/// The nearest to each word on the map, out of all of `vectors`.
nn::Json neighbours_data(const models::WordVectors& vectors, const models::WordVectors& mapped,
                         Names& name);

/// What `vectors predict` gives for each item on the map; or nothing, for a model of text.
nn::Json recommendations_data(const models::TrainedModel& model, const models::WordVectors& mapped,
                              Names& name);

/// A classifier's labels, each with the words that speak most for it.
nn::Json labels_data(const models::TrainedModel& model);

nn::Json network_data(const models::ForwardPasses& forward, const models::Corpus& corpus,
                      Names& name);

/// The vectors that the page searches, in about this many bytes; and the names of the other words.
/// `wanted` come first, and then the most frequent.
nn::Json search_data(const models::WordVectors& vectors, const std::vector<std::string>& wanted,
                     nn::Index bytes);

}  // namespace cli
