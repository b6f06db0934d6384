// The shipped configs against the tutorials' numbers.
#include <fstream>
#include <set>

#include "tests/models/runs.hpp"

using namespace testing;
using models::Training;
using nn::Json;

namespace {

std::string corpus(const std::string& name) {
  return "corpus.path=" + data_file("data/tutorials/" + name).string();
}

void check_weights(Training& training, const Json& fixture, const std::string& key) {
  for (const auto& [name, values] : fixture["expected"][key].items()) {
    INFO(key << " " << name);
    CHECK(gap(training.model().weight(name).value(), values) <= fixture["tolerance"][key]);
  }
}

void start_from_fixture(Training& training, const Json& fixture) {
  CHECK(std::ranges::equal(training.corpus().vocabulary().words(),
                           fixture["vocabulary"].get<std::vector<std::string>>()));
  CHECK(training.model().count_params() == fixture["parameters"]["total"]);
  training.model().set_weights(tensors_of(fixture["initial_weights"]));
}

void check_trajectory(const std::string& name, models::Config config) {
  const Json fixture = testing::fixture(name);
  const Json& expected = fixture["expected"];
  config.training.shuffle = false;
  Training whole(config);
  config.training.epochs = 50;
  Training early(config);
  for (Training* training : {&early, &whole}) {
    start_from_fixture(*training, fixture);
    training->run();
  }
  CHECK(whole.engine().facts().examples.value() ==
        std::ssize(fixture.value("pairs", fixture.value("targets", Json()))));
  CHECK(gap(early.progress().history["loss"], expected["loss"]) <= fixture["tolerance"]["loss"]);
  check_weights(early, fixture, "weights");

  const auto& losses = whole.progress().history["loss"];
  CHECK(std::ssize(losses) == fixture["final_epoch"]);
  CHECK(gap(std::vector{losses.back()}, expected["final_loss"]) <=
        fixture["tolerance"]["final_loss"]);
  check_weights(whole, fixture, "final_weights");
  if (!expected.contains("printed_loss")) return;
  std::vector<double> printed;
  for (std::size_t step = 1; step < losses.size(); step += 1000) printed.push_back(losses[step]);
  CHECK(gap(printed, expected["printed_loss"]) <= fixture["tolerance"]["printed_loss"]);
  const auto kernel_plus_bias =
      whole.model().weight("hidden/kernel") + whole.model().weight("hidden/bias");
  CHECK(gap(whole.vectors(), kernel_plus_bias.value()) == 0);
}

models::Config sherlock_slice(const std::string& name, const Json& fixture,
                              const Scratch& scratch) {
  const auto text = scratch.write("tokens.txt", nn::join(fixture["tokens"], " "));
  return shipped(name, {"corpus.path=" + text.string(), "corpus.skip_characters=0",
                        "vocabulary.min_count=" + fixture["min_count"].dump(), "model.dimensions=8",
                        "model.dropout=0", "training.batch_size=" + fixture["batch_size"].dump(),
                        "training.epochs=50", "training.shuffle=false"});
}

void check_sherlock(Training& training, const nn::History& history, const Json& fixture) {
  for (const auto& [name, values] : history.series)
    CHECK(gap(values, fixture["expected"][name]) <= fixture["tolerance"][name]);
  CHECK(history.series.size() == 4);
  check_weights(training, fixture, "weights");
  const nn::Tensor vectors = training.vectors();
  for (const auto& [word, values] : fixture["expected"]["word_vectors"].items()) {
    const nn::Tensor row({8}, vectors.row(*training.corpus().vocabulary().find(word)));
    CHECK(gap(row, values) <= fixture["tolerance"]["word_vectors"]);
  }
}

float cosine(Training& training, const std::string& a, const std::string& b) {
  const auto& vocabulary = training.corpus().vocabulary();
  return models::cosine(training.vectors().row(*vocabulary.find(a)),
                        training.vectors().row(*vocabulary.find(b)));
}

}  // namespace

TEST_CASE("royal family") { check_trajectory("royal_family", shipped("royal_family")); }

TEST_CASE("royal family with CBOW") { check_trajectory("royal_cbow", shipped("royal_cbow")); }

TEST_CASE("cats and dogs") {
  check_trajectory("cats_dogs", shipped("cats_dogs"));
  check_trajectory("cats_dogs_vector_bias", shipped("cats_dogs", {"model.bias=vector"}));
}

TEST_CASE("football", "[data]") {
  check_trajectory("football", shipped("football", {corpus("football.csv")}));
}

TEST_CASE("Sherlock, predicting the next word", "[data]") {
  const Json fixture = testing::fixture("sherlock_next_word");
  const Scratch scratch;
  Training training(sherlock_slice("sherlock_next_word", fixture, scratch));
  CHECK(training.engine().facts().examples.value() == fixture["training_rows"]);
  start_from_fixture(training, fixture);
  training.run();
  check_sherlock(training, training.progress().history, fixture);
}

TEST_CASE("Sherlock's network on the tutorial's own faulty rows", "[data]") {
  const Json fixture = testing::fixture("sherlock_bigram");
  const auto column = [&](int index) {
    return nn::one_hot_of(
        nn::reshape(nn::slice(tensor_of(fixture["rows"]), 1, index, 1), {-1}).value(),
        std::ssize(fixture["vocabulary"]));
  };
  const nn::Batch rows{{column(0), column(1)}, column(2)};
  models::ModelType type = models::model_type("bigram");
  type.examples = [data = nn::Dataset(rows)](auto&, auto) { return nn::Dataset(data); };
  models::register_model_type("faulty_rows", type);

  const Scratch scratch;
  Training training(changed(sherlock_slice("sherlock_bigram", fixture, scratch),
                            {"model.type=faulty_rows", "training.validation_split=0"}));
  start_from_fixture(training, fixture);
  const auto history = training.model().fit(rows.inputs, rows.targets,
                                            {.epochs = 50,
                                             .batch_size = fixture["batch_size"],
                                             .shuffle = false,
                                             .validation_split = 0.15});
  check_sherlock(training, history, fixture);
}

TEST_CASE("Sherlock at full size has the tutorial's counts, without its rare tokens", "[data]") {
  Training training(shipped("sherlock_bigram", {corpus("sherlock.txt"), "model.vectors=input"}));
  const auto& tokens = training.corpus().tokens();
  CHECK(tokens.kept + tokens.rare == 261'745);
  CHECK(tokens.kept == 250'260);
  CHECK(training.task().words() == 8'756);
  CHECK(training.model().count_params() == 7'889'456);
  CHECK(training.engine().facts().examples.value() == 212'720);
  CHECK(training.engine().facts().validation_examples.value() == 37'539);

  const nn::Batch first = training.engine().examples().load(0, 0);
  CHECK(nn::argmax(first.targets[0]) == nn::argmax(first.inputs[1]));
}

TEST_CASE("Sherlock's tutorial has a vector for every word, though some are only held out",
          "[data]") {
  Training training(shipped("sherlock_bigram",
                            {corpus("sherlock.txt"), "model.dimensions=2", "training.epochs=1"}));
  training.run();
  CHECK(training.word_vectors().size() == 8'756);
}

TEST_CASE("a tutorial's config leaves nothing that it relies on to a default") {
  const std::string name =
      GENERATE("royal_family", "royal_cbow", "royal_bigram", "royal_glove", "cats_dogs", "football",
               "common_texts", "shakespeare", "sherlock_bigram", "sherlock_next_word");
  // Extras that do nothing unless they are asked for, and the speed.
  const std::set<std::string> free{
      "encoding",    "invalid_bytes", "skip_characters", "stop_words",   "delete_characters",
      "drop_digits", "whole_line",    "clip_norm",       "weight_decay", "validation_split",
      "threads",     "deterministic", "phrases"};
  const Json file = Json::parse(std::ifstream(source_file("configs/" + name + ".json")));
  const Json resolved = models::resolve(shipped(name), {1000}).to_json();
  for (const auto& [section, settings] : resolved.items()) {
    for (const auto& [key, value] : settings.items()) {
      INFO(name << ": " << section << "." << key);
      CHECK((free.contains(key) || file[section].contains(key)));
    }
  }
}

TEST_CASE("our own seeds end within Keras's range") {
  const Json range = fixture("seed_spread")["royal_family"]["final_loss"];
  std::vector<double> losses;
  for (int seed = 1; seed <= 5; ++seed) {
    Training training(shipped("royal_family", {"training.seed=" + std::to_string(seed)}));
    training.run();
    losses.push_back(training.progress().history["loss"].back());
  }
  std::ranges::sort(losses);
  CHECK(losses[2] > range["min"]);
  CHECK(losses[2] < range["max"]);
}

TEST_CASE("every config that needs no download runs as shipped, and learns") {
  const std::string name = GENERATE("football", "royal_bigram", "royal_glove", "common_texts");
  Training training(shipped(name));
  training.run();
  const auto& losses = training.progress().history["loss"];
  CHECK(losses.back() < 0.9 * losses.front());
  CHECK(training.untrained_words() == 0);
  CHECK(training.warning().empty());
}

TEST_CASE("in common_texts the graph words come together for most seeds") {
  int together = 0;
  for (int seed = 1; seed <= 10; ++seed) {
    Training training(shipped("common_texts", {"training.seed=" + std::to_string(seed)}));
    training.run();
    const float within = (cosine(training, "graph", "trees") + cosine(training, "graph", "minors") +
                          cosine(training, "trees", "minors")) /
                         3;
    float between = 0;
    for (const char* a : {"graph", "trees", "minors"}) {
      for (const char* b : {"computer", "human", "interface", "system"})
        between += cosine(training, a, b) / 12;
    }
    together += within > between ? 1 : 0;
  }
  CHECK(together >= 8);
}

TEST_CASE("Shakespeare's thou has the tutorial's neighbours for most seeds", "[data]") {
  const std::set<std::string_view> theirs{"art",  "thyself", "villain", "dost", "wherefore",
                                          "wilt", "traitor", "didst",   "kill", "canst"};
  int good_seeds = 0;
  for (int seed = 1; seed <= 3; ++seed) {
    Training training(shipped(
        "shakespeare", {corpus("shakespeare.txt"), "training.seed=" + std::to_string(seed)}));
    training.run();
    const nn::Tensor rows = training.vectors();
    const models::WordVectors vectors(training.corpus().vocabulary(), rows.values(), 100);
    CHECK(vectors.size() == 11'543);
    const auto found =
        std::ranges::count_if(models::nearest(vectors, *vectors.find("thou"), 10),
                              [&](auto near) { return theirs.contains(vectors.word(near.row)); });
    good_seeds += found >= 7 ? 1 : 0;
  }
  CHECK(good_seeds >= 2);
}
