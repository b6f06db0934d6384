// Three games for the rungs of the ladder, each of which needs more than the last.
#pragma once

#include <functional>

#include "exercises.hpp"

namespace lesson {

using Rung = std::function<nn::Variable(const nn::Variable& x, const nn::Variable& a,
                                        const nn::Variable& b)>;

/// Trains a small network around the rung on each game, and prints its share of right answers.
void play_games(const Rung& rung);

}  // namespace lesson
