// The generator.
#include "tests/laws/laws.hpp"

namespace laws {
namespace {

template <class T>
T pick(nn::Random& random, const std::vector<T>& choices) {
  return choices[random.below(std::ssize(choices))];
}

// Words of one topic share a stem, as subwords need. Some are rare, some stand alone, and the text
// has capitals, accents, digits, stop words, sentences and a phrase.
Words text_lines(nn::Random& random, Index count, const Words& stems, const Words& endings,
                 bool are_items) {
  Words lines;
  for (Index line = 0; line < count; ++line) {
    const std::string stem = pick(random, stems);
    Words words;
    for (Index i = 3 + random.below(10); i > 0; --i) {
      std::string word = stem + endings[random.below(1 + random.below(std::ssize(endings)))];
      if (random.below(12) == 0) word[0] = static_cast<char>(std::toupper(word[0]));
      if (random.below(60) == 0) word += std::to_string(random.below(30));
      if (random.below(6) == 0)
        word = pick<std::string>(random, {"the", "of", "New York", "it's", "café"});
      words.push_back(word + (!are_items && random.below(10) == 0 ? ". A" : ""));
    }
    lines.push_back(nn::join(words, are_items ? "," : " "));
  }
  lines.insert(lines.begin() + count / 2, 4, "alone");
  return lines;
}

// A line's label mostly tells its topic. Some lines have none.
Words with_labels(Words lines, nn::Random& random) {
  for (std::string& line : lines) {
    const bool is_walk = (line.find("alk") != std::string::npos) == (random.below(10) > 0);
    const char* label = is_walk ? "Walk" : line.find("loud") != std::string::npos ? "1.0" : "é";
    if (random.below(20) > 0) line = fmt::format("__label__{} {}", label, line);
  }
  return lines;
}

void make_classifier(nn::Random& random, Case& one) {
  std::erase(one.settings, "corpus.unit=sentence");
  const bool has_trial = random.below(2) == 0;
  if (has_trial) std::erase(one.settings, "training.epochs=3");
  if (has_trial) one.settings.emplace_back("training.validation_split=0.2");
  one.settings.emplace_back("model.type=classifier");
  const std::string table = R"(model.layers=[{"type":"Embedding","output_dim":6},)";
  const auto middle = pick<std::string>(
      random,
      {"", "", "model.pairs=false", "model.dimensions=6", table + R"({"type":"GRU","units":5}])",
       table + R"({"type":"Conv1D","filters":4,"kernel_size":3,"padding":"same"}])"});
  if (!middle.empty()) one.settings.push_back(middle);
  if (one.has("model.layers") && random.below(3) == 0) one.settings.emplace_back("model.length=7");
  one.lines = with_labels(one.lines, random);
}

void add_model(nn::Random& random, Case& one) {
  const auto sometimes = [&](Index in, const Changes& changes) {
    if (random.below(in) != 0) return false;
    one.settings.insert(one.settings.end(), changes.begin(), changes.end());
    return true;
  };
  const auto type = pick<std::string>(
      random, {"cbow", "cbow", "skip_gram", "skip_gram", "glove", "bigram", "language_model"});
  one.settings.push_back("model.type=" + type);
  const bool is_word2vec = type == "cbow" || type == "skip_gram";
  if (type != "bigram") sometimes(3, {"model.subwords=true"});
  if (one.has("model.subwords")) sometimes(3, {"model.buckets=300"});
  const std::string layers =
      type == "language_model"
          ? R"([{"type":"Embedding","output_dim":6},{"type":"GRU","units":5}])"
          : R"([{"type":"Embedding","output_dim":6},{"type":"Dense","units":6,"activation":"tanh"}])";
  if (type == "glove" || !sometimes(4, {"model.layers=" + layers}))
    one.settings.push_back(fmt::format("model.dimensions={}", pick<int>(random, {3, 8, 16, 20})));
  if (!is_word2vec) return one.settings.push_back("training.batch_size=64");
  one.settings.push_back("model.output=" +
                         pick<std::string>(random, {"negative_sampling", "negative_sampling",
                                                    "hierarchical_softmax", "softmax"}));
  if (!one.has("model.output=hier"))
    sometimes(4, {"model.vectors=" + pick<std::string>(random, {"input", "sum", "output"})});
  if (!sometimes(5, {"training.batch_size=64"})) sometimes(3, {"training.deterministic=true"});
}

}  // namespace

Case generate(Index seed) {
  nn::Random random(seed);
  const bool are_items = random.below(4) == 0;
  Case one{seed,
           text_lines(random, 60 + random.below(100), {"walk", "cloud", "stone", "river"},
                      {"", "s", "ed", "ing", "er", "y", "less", "ful"}, are_items),
           {"training.epochs=3", "training.threads=1", fmt::format("training.seed={}", seed)}};
  if (are_items) one.settings.emplace_back("corpus.separator=,");
  for (const char* setting : {"corpus.tokenizer=whitespace", "corpus.phrases.threshold=0.5",
                              "corpus.unit=sentence", R"(corpus.stop_words=["the","of"])"}) {
    if (!are_items && random.below(4) == 0) one.settings.emplace_back(setting);
  }
  seed % 5 == 0 && !are_items ? make_classifier(random, one) : add_model(random, one);
  return one;
}

Case Case::sequel() const {
  nn::Random random(seed + 1'000'000);
  const Words text =
      text_lines(random, 50, {"walk", "brook"}, {"", "s", "ed", "ish", "able"}, has_items());
  return {seed, has_labels() ? with_labels(text, random) : text, settings};
}

bool Case::has(const std::string& setting) const {
  return std::ranges::any_of(settings,
                             [&](const std::string& one) { return one.starts_with(setting); });
}

models::Config Case::config(const Scratch& scratch, const Changes& more,
                            const std::string& name) const {
  models::Config config = testing::changed(testing::changed({}, settings), more);
  config.corpus.path = scratch.write(name, nn::join(lines, "\n") + "\n").string();
  return config;
}

Words queries_for(const Case& one, const models::TrainedModel& model) {
  nn::Random random(one.seed);
  const auto word = [&] {
    return std::string(model.vectors.word(random.below(model.vectors.size())));
  };
  Words queries{word(), word(), "WALKS", "New York", "walkish", "zzz", "the", "alone", "Café"};
  queries.push_back(word() + (one.has_items() ? "," : " ") + word());
  queries.push_back("The " + word() + " of zzz, and " + word());
  queries.push_back(word() + " - " + word() + " + " + word());
  queries.emplace_back(one.has_items() ? "river,rivers" : "river rivers");
  queries.emplace_back("cloudimg");  // One slip from a word.
  return queries;
}

}  // namespace laws
