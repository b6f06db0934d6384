// The laws about scores, for the classifier.
#include "models/evaluate/label_score.hpp"
#include "tests/laws/laws.hpp"

namespace laws::labels {

const std::vector<Changes> networks{
    {},
    {"model.dimensions=8"},
    {R"(model.layers=[{"type":"Embedding","output_dim":8},{"type":"GRU","units":8}])"}};

// Rows of "label,text", sorted by their four labels, of which the first has half. Each text has
// rare words by which it could be learned by heart, and with `has_signal` some that tell its label.
Words rows(nn::Random random, Index count, bool has_signal) {
  Words lines;
  for (Index i = 0; i < count; ++i) {
    const Index label = std::max<Index>(6 * i / count - 2, 0);
    std::string line = fmt::format("c{},", label);
    for (Index word = 3 + random.below(10); word > 0; --word) {
      const Index any = random.below(1 + random.below(500));
      line +=
          fmt::format(" w{}", has_signal && random.below(2) == 0 ? any % 40 / 4 * 4 + label : any);
    }
    lines.push_back(line);
  }
  return lines;
}

struct Outcome {
  std::string file;
  double held_out;
  models::LabelScore score;
};

Outcome train_and_score(const Words& training, const Words& test, Changes settings) {
  const Scratch scratch;
  settings.insert(settings.end(), {"corpus.label=1", "corpus.column=2", "corpus.format=csv"});
  const models::TrainedModel model = trained(Case{0, training, settings}.config(scratch));
  const models::Classifier classifier(model);
  const models::Scan texts =
      classifier.read({.path = scratch.write("test.csv", nn::join(test, "\n")).string(),
                       .labels = models::Labels::wanted});
  return {file_bytes(model),
          nn::Json::parse(model.network->summary)["held_out_accuracy"],
          {classifier, texts}};
}

TEST_CASE("labels that the texts do not tell are guessed at chance", "[labels]") {
  const Index seed = GENERATE(range(0, 6));
  INFO("seed " << seed);
  Words lines = rows(nn::Random(seed), 1500, false);
  // Copies must not leak into the held-out part.
  for (Index i = 0; i < 1500 && seed >= 3; ++i) lines.push_back(lines[i]);
  const Outcome outcome =
      train_and_score(lines, rows(nn::Random(~seed), 1500, false), networks[seed % 3]);
  // No guess beats the commonest label's half. These are four standard errors.
  CHECK(outcome.score.accuracy < 0.5 + 0.052);
  CHECK(outcome.held_out < 0.5 + 0.163);
  CHECK(outcome.score.macro_f1 < 0.25 + 0.05);
  CHECK(outcome.score.commonest_accuracy == 0.5);
}

TEST_CASE("neither the order of the rows nor the names of the labels change a classifier",
          "[labels]") {
  const Index seed = GENERATE(range(0, 3));
  INFO("seed " << seed);
  Words sorted = rows(nn::Random(seed), 600, true);
  Words test = rows(nn::Random(~seed), 1200, true);
  const Outcome usual = train_and_score(sorted, test, networks[seed]);
  CHECK(usual.score.accuracy > 0.8);

  Words shuffled;
  for (const Index row : nn::Random(seed).permutation(600)) shuffled.push_back(sorted[row]);
  CHECK((train_and_score(shuffled, test, networks[seed]).file == usual.file));

  std::vector<double> by_seed{usual.score.accuracy};
  for (const char* other : {"training.seed=2", "training.seed=3", "training.seed=4"}) {
    Changes settings = networks[seed];
    settings.emplace_back(other);
    by_seed.push_back(train_and_score(sorted, test, settings).score.accuracy);
  }
  for (Words* lines : {&sorted, &test}) {
    for (std::string& line : *lines) line[1] = static_cast<char>('z' - (line[1] - '0'));
  }
  const auto [least, most] = std::ranges::minmax(by_seed);
  CHECK(std::abs(train_and_score(sorted, test, networks[seed]).score.accuracy -
                 usual.score.accuracy) <= 2 * (most - least));
}

}  // namespace laws::labels
