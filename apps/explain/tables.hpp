// What the tables of the forward and the backward pass share.
#pragma once

#include "apps/explain/page.hpp"

namespace cli {

constexpr nn::Index most_rows = 14;
constexpr nn::Index most_columns = 7;  ///< In a table of one group of values.
constexpr nn::Index few_columns = 3;   ///< In a table of several.
constexpr nn::Index small_vocabulary = 45;

/// A label and the first of some values.
Cells labelled(const std::string& label, std::span<const float> values);
void add_rows(Table& table, const std::string& label, const nn::Tensor& tensor);

std::vector<float> column(const nn::Tensor& matrix, nn::Index which);

/// All of a small vocabulary; else the target and the likeliest words.
std::vector<nn::Id> shown_words(const models::Trace& trace, nn::Id target);

/// Whether a step is a table whose rows its input picks and adds.
bool picks_rows(const models::Trace::Step& step);

std::string sample_name(const Page& page, const models::Trace& trace, nn::Index row);

}  // namespace cli
