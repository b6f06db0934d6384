// Language models from a config, and asking them.
#include "models/types/kneser_ney.hpp"
#include "tests/apps/runs.hpp"

using namespace testing;

namespace {

nn::Json json_of(const Scratch& scratch, const std::string& command) {
  const Outcome outcome = scratch.run(command);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return nn::Json::parse(outcome.out);
}

// The word before last decides the next, and every line has a word that no other has.
std::string riddles() {
  std::string text;
  for (int i = 0; i < 400; ++i)
    text +=
        fmt::format("{} name{} ends\n", i % 2 == 0 ? "The cat says miaow" : "The dog says woof", i);
  return text;
}

const std::string language_model =
    "train --quiet --corpus text --out o --set model.type=language_model --set "
    "vocabulary.min_count=2 --set training.learning_rate=0.01 ";

}  // namespace

TEST_CASE("Kneser-Ney gives probabilities, and prefers a word that follows many others") {
  models::KneserNey model(8);
  for (const auto& bigram :
       std::vector<std::vector<nn::Id>>{{0, 1}, {0, 1}, {0, 1}, {2, 3}, {4, 3}, {-1, 0}})
    model.add(bigram);
  for (nn::Id first = -1; first < 8; ++first) {
    double total = 0;
    for (nn::Id word = 0; word < 8; ++word) total += model.probability(std::vector{first, word});
    CHECK(total == Approx(1));
  }
  CHECK(model.probability(std::vector{7, 3}) > model.probability(std::vector{7, 1}));
  // By hand: the discounts are 3/7 for single words and 2/3 for pairs.
  const double alone = (1 - 3.0 / 7 + 3.0 / 7 * 3 / 8) / 4;
  CHECK(model.probability(std::vector{0, 1}) == Approx((3 - 2.0 / 3 + 2.0 / 3 * alone) / 3));
}

TEST_CASE("each kind of language model reaches the text's own perplexity, and can be asked") {
  const std::string network = GENERATE(
      "model.dimensions=8",
      R"('model.layers=[{"type":"Embedding","output_dim":16},{"type":"GRU","units":32}]')",
      R"('model.layers=[{"type":"Embedding","output_dim":16},{"type":"PositionEmbedding"},)"
      R"({"type":"TransformerBlock","num_heads":2,"intermediate_dim":16}]')");
  const Scratch scratch;
  scratch.write("text", riddles());
  const nn::Json run =
      json_of(scratch, language_model + "--set " + network + " >log && cat o/run.json");
  // One word in six is a toss of a coin, and the others are certain.
  CHECK(run["ngram_perplexity"].get<double>() == Approx(std::pow(2, 1.0 / 6)).epsilon(0.01));
  CHECK(run["unigram_perplexity"].get<double>() == Approx(std::cbrt(6 * 6 * 12)).epsilon(0.01));
  CHECK(run["perplexity"].get<double>() == Approx(std::exp(run["final_val_loss"].get<double>())));
  CHECK(run["perplexity"] < 1.4);
  CHECK(run["unknown_share"].get<double>() == Approx(1.0 / 6).epsilon(0.01));

  const nn::Json answer = json_of(scratch, "vectors predict o 'The DOG says' --json --top 99");
  CHECK(answer["query"] == "The DOG says");
  CHECK(answer["predictions"][0]["word"] == "woof");
  double total = 0;
  for (const auto& prediction : answer["predictions"])
    total += prediction["probability"].get<double>();
  CHECK(total == Approx(1));
  // A rare word keeps its neighbours apart.
  CHECK(json_of(scratch, "vectors predict o the cat says miaow --json")["predictions"][0]["word"] ==
        "<unk>");
  const Outcome unknown = scratch.run("vectors predict o 'cat says miaow loudly' -n 1");
  CHECK_THAT(unknown.out, contains("miaow <unk>") && contains("ends"));
  CHECK_THAT(unknown.err, contains("loudly"));

  CHECK(scratch.run("vectors generate o 'the cat' -n 2 --temperature 0").out ==
        "the cat says miaow\n");
  const auto text = [&](int seed) {
    return scratch.run(fmt::format("vectors generate o the --temperature 3 --seed {}", seed)).out;
  };
  CHECK(text(1) == text(1));
  CHECK(text(1) != text(2));
  CHECK_THAT(text(1), !contains("<unk>"));
}

TEST_CASE("a prompt loses the stop words that the corpus lost, and a bigram answers too") {
  const Scratch scratch;
  scratch.write("text", riddles());
  scratch.write("stop", "says");
  REQUIRE(scratch
              .run(language_model + "--set model.type=bigram --set corpus.stop_words=stop --set "
                                    "training.epochs=20 && rm stop")
              .status == 0);
  CHECK(json_of(scratch, "vectors predict o 'the cat says' --json")["predictions"][0]["word"] ==
        "miaow");
  check_refusal(scratch.run("vectors predict o 'cat says'"), "2 words");
  check_refusal(scratch.run("vectors predict o 'the kat'"), "cat");
  check_refusal(scratch.run("vectors predict o/vectors.txt the cat"),
                "vectors alone cannot predict");
  check_refusal(scratch.run(royal + "--out r && vectors generate r king"), "language_model");
}

TEST_CASE("the unknown word counts towards max_size, and is one with a literal one") {
  const Scratch scratch;
  scratch.write("text", riddles() + "<unk> <unk> <unk>\n");
  const nn::Json run =
      json_of(scratch, language_model +
                           "--set corpus.tokenizer=whitespace --set "
                           "vocabulary.max_size=4 --set training.epochs=1 >log && cat o/run.json");
  CHECK(run["vocabulary_size"].get<int>() + run["untrained_words"].get<int>() == 4);
  CHECK(run["tokens"] == 2403);
  check_refusal(scratch.run(language_model + "--set vocabulary.min_count=999"), "min_count");
  check_refusal(scratch.run(language_model + "--set vocabulary.max_size=1"), "max_size");
  check_refusal(
      scratch.run(language_model +
                  R"(--set 'model.layers=[{"type":"Embedding","input_dim":9,"output_dim":2}]')"),
      "input_dim");
}

TEST_CASE("training.patience stops a run whose held-out loss no longer falls") {
  const Scratch scratch;
  scratch.write("text", topic_text(30));
  const std::string run =
      "train --corpus text --out o --set model.type=language_model training.epochs=500 "
      "training.learning_rate=0.05 model.dimensions=16 training.patience=2 ";
  CHECK_THAT(scratch.run(run).out, contains("stopped early") && contains("Done"));
  const std::string epochs_since_best =
      "tail -n +2 o/history.csv | cut -d, -f4 | "
      "awk 'NR == 1 || $1 < best {best = $1; at = NR} END {print NR - at}'";
  CHECK(scratch.run(epochs_since_best).out == "2\n");
  CHECK_THAT(scratch.run(run + "training.validation_split=0").err, contains("held-out"));
}
