// The nearest words to thousands of words at once.
#pragma once

#include "models/vectors/neighbours.hpp"

namespace models {

/// What `nearest` gives for each of `rows`, at the speed of a matrix product.
std::vector<std::vector<Neighbour>> neighbour_lists(const WordVectors& vectors,
                                                    std::span<const nn::Index> rows,
                                                    nn::Index count);

}  // namespace models
