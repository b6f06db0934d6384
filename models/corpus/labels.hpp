// Making labelled records fit to train on.
#pragma once

#include "models/corpus/builder.hpp"

namespace models {

/// The different labels with their counts, the commonest first.
Vocabulary count_labels(const std::vector<std::string>& labels);

/// Throws unless the labels are those of classes: more than one, shared by rows, and one to a row.
void check_labels(const Vocabulary& labels);

/// Leaves out the records without a token, and shuffles the others. Their order in the file then
/// plays no part, and any run of them, such as the held-out end, is a fair sample.
void shuffle_records(Scan& scan, Index seed);

}  // namespace models
