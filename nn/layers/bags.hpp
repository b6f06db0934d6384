// An input that stands for several rows of a table, as a word stands for its character n-grams.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

/// Replaces each class of a one-hot by its bag: row c of `bags` gives the weights of class c on
/// `size` rows. The result stays sparse, so a Dense after it adds up those rows. It learns nothing.
Handle<> Bags(const Entries& bags, Index size);

}  // namespace nn
