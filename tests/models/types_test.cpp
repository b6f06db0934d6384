// Model types from a user's own file.
#include "tests/models/runs.hpp"

using namespace testing;
using models::Training;

namespace {

const models::Key<nn::Index> width("width", {.help = "Of the vectors.", .min = 1});

// No optimizer, and a table before its own that the rule for model.layers would pick.
models::Network two_tables(const models::Task& task) {
  const auto word = nn::Input(task.words());
  const auto gate = nn::Embedding(1).named("gate");
  const auto rows = nn::Embedding(task[width]).named("rows");
  const auto hidden = nn::Add()({gate(word), rows(word)});
  return {.inputs = word,
          .output = nn::Dense(task.words(), "softmax")(hidden),
          .loss = nn::CategoricalCrossEntropy(),
          .input_table = {rows->weights()[0].variable}};
}

nn::Dataset next_words(const models::Task& task, models::Range range) {
  return window_dataset(task, range, [task](const models::Windows& windows) {
    std::vector<nn::Id> words, following;
    for (const auto [first, centre, last] : windows.list) {
      if (centre + 1 == last) continue;
      words.push_back(windows.tokens[centre]);
      following.push_back(windows.tokens[centre + 1]);
    }
    return nn::Batch{nn::one_hot(words, task.words()), nn::one_hot(following, task.words())};
  });
}

}  // namespace

TEST_CASE("a type has keys and vectors of its own, and needs no optimizer") {
  models::register_model_type(
      "declared",
      {[](models::Settings& settings) { settings.take(width, 5); }, two_tables, next_words});
  const Scratch scratch;
  const auto config = on_file(scratch.write("text", topic_text(400)),
                              {"model.type=declared", "model.dimensions=null", "training.epochs=30",
                               "training.learning_rate=0.02"});
  CHECK(Training(config).vectors().columns() == 5);
  Training training(changed(config, {"model.width=7"}));
  training.run();
  CHECK(training.config().to_json()["model"]["width"] == 7);
  CHECK(gap(training.vectors(), training.model().weight("rows/embeddings").value()) == 0);
  CHECK(topic_purity(training) > 0.95);

  CHECK_THROWS_WITH(changed(config, {"model.width=0"}), "model.width must be at least 1, not 0");
  CHECK_THROWS_WITH(Training(changed(config, {"model.type=cbow", "model.width=7"})),
                    contains("model.width has no effect"));
  CHECK(models::config_schema()["properties"]["model"]["properties"]["width"]["description"] ==
        "Of the vectors. Unset: 5.");
}

TEST_CASE("a type that uses a setting without taking it is told so") {
  const auto skip_gram = models::model_type("skip_gram");
  models::register_model_type("no_key", {{}, two_tables, next_words});
  models::register_model_type("no_predictor", {{}, skip_gram.network, skip_gram.examples});
  const Scratch scratch;
  const auto config = on_file(scratch.write("text", topic_text(9)), {"model.dimensions=null"});
  CHECK_THROWS_WITH(Training(changed(config, {"model.type=no_key"})),
                    contains("uses model.width without taking it"));
  CHECK_THROWS_WITH(Training(changed(config, {"model.type=no_predictor"})),
                    contains("take_word_predictor"));
}

TEST_CASE("a copy of a type runs its own functions, not the original's fused recipe") {
  models::register_model_type("copy", models::model_type("skip_gram"));
  CHECK(models::resolve(changed({}, {"model.type=copy"}), {1000}).training.optimizer);
}

TEST_CASE("a network that declares nothing has its tables found by the documented rule") {
  models::ModelType type = models::model_type("glove");
  type.network = [declared = type.network](const models::Task& task) {
    const models::Network network = declared(task);
    return models::Network{network.inputs, network.output, nn::MeanSquaredError()};
  };
  models::register_model_type("undeclared", type);
  CHECK(gap(trained_vectors(shipped("royal_glove", {"model.type=undeclared"})),
            trained_vectors(shipped("royal_glove"))) == 0);
}
