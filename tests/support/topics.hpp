// A made-up corpus whose structure is known, for checking that a model learns it.
#pragma once

#include <string>

#include "nn/nn.hpp"

namespace testing {

/// Lines of `length` words. All of a line are from one of four topics, whose words are named a0,
/// a1 ..., b0 ... and so on. A larger `skew` makes the first words of each topic more frequent.
inline std::string topic_text(int lines, int words_per_topic = 10, int length = 8,
                              double skew = 1) {
  nn::Random random(1);
  std::string text;
  for (int line = 0; line < lines; ++line) {
    const char topic = static_cast<char>('a' + random.below(4));
    for (int i = 0; i < length; ++i) {
      text += fmt::format("{}{} ", topic,
                          static_cast<int>(words_per_topic * std::pow(random.uniform(), skew)));
    }
    text += '\n';
  }
  return text;
}

}  // namespace testing
