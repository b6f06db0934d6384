// The eight people of configs/corpora/analogy.txt, for a network that was written by hand.
#pragma once

#include <string>

#include "by_hand.hpp"

namespace lesson {

using Step = std::function<float(Network& network, int word, int target,
                                 const std::vector<int>& noise, float rate)>;

/// Trains a network with `step`, and says whom king - man + woman is nearest to.
std::string solve_analogy(const Step& step);

}  // namespace lesson
