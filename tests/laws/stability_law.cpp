// Defaults are stable: on any corpus the loss falls, and stays finite.
#include "tests/laws/laws.hpp"

namespace laws::stability {

// Zipf's law, roughly: each tenfold range of ranks is as likely as the next.
std::string ordinary_word(nn::Random& random, Index words) {
  const auto rank = static_cast<Index>(std::pow(static_cast<float>(words), random.uniform()));
  std::string word;
  for (nn::Random letters(rank); std::ssize(word) < 3 + rank % 5;)
    word += static_cast<char>('a' + letters.below(26));
  return word;
}

enum Shape { tiny, huge, one_line, runs, one_phrase, prefixes, dominant, shapes };

// In each shape, many of the changes that are made side by side fall on one row.
Words hard_lines(Shape shape, Index tokens, nn::Random& random) {
  const Index few = 2 + random.below(12);
  const Index length = shape == one_line ? tokens : std::array{3, 20, 200}[random.below(3)];
  Words lines;
  for (Index made = 0; made < tokens; made += length) {
    // The hard lines come in a stretch, as in real files, and after the rows have grown.
    const bool is_hard = made * 10 / tokens % 5 >= 5 - few % 5 - 1;
    Words words;
    for (Index i = 0; i < length; ++i) {
      std::string word = ordinary_word(random, 2000);
      if (shape == tiny) word = fmt::format("w{}", (made / length + random.below(4) / 3) % few);
      if (shape == huge) word = fmt::format("w{}", (made + i) % (tokens / 6));
      if (shape == runs && is_hard && i > 0 && random.below(50) > 0) word = words.back();
      if (shape == one_phrase && is_hard) word = fmt::format("again{}", i % few);
      if (shape == prefixes && is_hard) word = fmt::format("sku{:05}", random.below(tokens / 50));
      if (shape == dominant && random.below(10) > 0) word = "the";
      words.push_back(word);
    }
    lines.push_back(nn::join(words, " "));
    if (random.below(4) == 0) lines.push_back(words[0]);
  }
  return lines;
}

// Only what chooses a kind of model is set. Seeds take the shapes and the kinds in turn.
Case hard_case(Index seed) {
  const std::vector<Changes> kinds{
      {"model.type=cbow"},
      {"model.type=cbow", "model.subwords=true"},
      {"model.type=skip_gram"},
      {"model.type=skip_gram", "model.subwords=true"},
      {"model.type=cbow", "model.output=hierarchical_softmax"},
      {"model.type=cbow", "model.subwords=true", "training.deterministic=true"},
      {"model.type=cbow", "corpus.separator= "},
      {"model.type=skip_gram", "corpus.separator= "},
      {"model.type=glove"},
      {"model.type=bigram"},
      {"model.type=language_model"},
      {"model.type=classifier"}};
  nn::Random random(seed);
  const Index kind = seed % std::ssize(kinds);
  // The fused trainer's blocks are full only from some 30,000 tokens on.
  const Index tokens =
      kind >= 8 && kind < 11 ? 600 : std::array{1000, 10'000, 60'000}[random.below(3)];
  const char* const scale = std::getenv("WORDLOOM_SCALE");
  Case one{seed,
           hard_lines(static_cast<Shape>(seed % shapes), tokens * (scale ? std::atoi(scale) : 1),
                      random),
           kinds[kind]};
  // A label follows the first word, which says little of a long line; and at times it is wrong.
  for (std::string& line : one.has_labels() ? std::span(one.lines) : std::span<std::string>()) {
    const std::uint64_t label =
        random.below(10) == 0 ? random.bits() : nn::checksum(line.substr(0, line.find(' ')));
    line = fmt::format("__label__{} {}", label % (one.lines.size() < 100 ? 2 : 2 + seed % 5 * 5),
                       line);
  }
  if (one.has_labels())
    one.lines.insert(one.lines.end(),
                     {"__label__0 a b", "__label__0 a c", "__label__1 d e", "__label__1 d f"});
  one.settings.push_back(fmt::format("training.seed={}", seed));
  return one;
}

// Memory that is used again then shows if anything reads it before writing it.
void spoil_spare_memory() {
  std::vector<nn::Buffer> blocks;
  for (Index count = 8 << 10; count < 1 << 20; count += count / 8)
    std::fill_n(blocks.emplace_back(nn::allocate_floats(count, false)).get(), count, NAN);
}

TEST_CASE("no default diverges, and the loss falls", "[stability]") {
  const auto law = [](const Case& one) {
    const Scratch scratch;
    models::Training training(one.config(scratch));
    spoil_spare_memory();
    training.run();
    const std::vector<double>& losses = training.progress().history["loss"];
    // After a single epoch, the warning below tells whether it fell.
    expect((losses.size() == 1 || losses.back() < losses.front()) &&
               std::ranges::max(losses) < 1.5 * losses.front(),
           "the loss went from {:.3g} by way of {:.3g} to {:.3g}", losses.front(),
           std::ranges::max(losses), losses.back());
    // Its labels may have too little to do with its texts.
    expect(training.warning().empty() || training.warning().find("commonest") != std::string::npos,
           "it warns that {}", training.warning());
  };
  check_law(84, law, hard_case);
}

}  // namespace laws::stability
