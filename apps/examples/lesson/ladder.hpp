// Three games for the rungs of the ladder, each of which needs more than the last.
#pragma once

#include <functional>
#include <string>

#include "with_library.hpp"

namespace lesson {

using Rung = std::function<nn::Variable(const nn::Variable& x, const nn::Variable& a,
                                        const nn::Variable& b)>;

/// Trains a small network around the rung on each game, and lists its shares of right answers.
std::string play_games(const Rung& rung);

}  // namespace lesson
