// The pictures, as SVG documents that need no other file and read well on light and dark pages.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/project/tsne.hpp"

namespace cli {

/// In a picture of more words than this, only some have a label.
constexpr nn::Index most_plotted_words = 150;

/// A labelled scatter plot of `rows`. Vectors of more than two
/// dimensions are shown along the two principal components of those rows.
std::string embeddings_svg(const models::WordVectors& vectors, std::span<const nn::Index> rows,
                           std::string_view title);

/// The most words that a map has.
constexpr nn::Index most_mapped_words = 5000;

/// All these words at the places of their clusters, each cluster in its own colour.
std::string tsne_svg(const models::WordVectors& vectors, const models::TsneMap& map,
                     std::string_view title);

/// One value an epoch. A value that is not finite leaves a gap.
struct Series {
  std::string name;
  std::vector<double> values;
};

/// A level to compare with, such as the loss of guessing.
struct Reference {
  std::string name;
  double value;
};

std::string loss_svg(const std::vector<Series>& series, const std::vector<Reference>& lines);

}  // namespace cli
