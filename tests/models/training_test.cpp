// Configs, other layers and types, checkpoints, and starting from an earlier model.
#include <clocale>
#include <fstream>

#include "tests/models/runs.hpp"

using namespace testing;
using models::Training;
using nn::Index;

namespace {

nn::Path saved(const nn::Safetensors& contents, const nn::Path& path) {
  nn::OutputFile file(path);
  contents.write(file);
  file.commit();
  return path;
}

void resolve(const Changes& changes) { models::resolve(changed({}, changes), {1000}); }

nn::Tensor first_rows(const nn::Tensor& tensor, Index count) {
  return nn::slice(tensor, 0, 0, count).value();
}

}  // namespace

TEST_CASE("a mistake in a config is named by its path, with the nearest spelling") {
  CHECK_THROWS_WITH(resolve({"model.dimension=3"}),
                    "unknown key model.dimension; did you mean \"dimensions\"?");
  CHECK_THROWS_WITH(resolve({"model.epochs=3"}), contains("did you mean \"training.epochs\""));
  CHECK_THROWS_WITH(resolve({"model.type=skipgram"}), contains("did you mean \"skip_gram\""));
  CHECK_THROWS_WITH(resolve({"model.window=2.5"}), "model.window must be a whole number, not 2.5");
  CHECK_THROWS_WITH(resolve({"model.window=\"2\""}), contains("whole number"));
  CHECK_THROWS_WITH(resolve({"model.window=0"}), "model.window must be at least 1, not 0");
  CHECK_THROWS_WITH(resolve({"training.seed=18446744073709551615"}), contains("at most"));
  CHECK_THROWS_WITH(
      resolve({R"(model.layers=[{"type": "Dense", "unit": 2}])", "model.output=softmax"}),
      contains("model.layers[0].unit;"));
  CHECK_THROWS_WITH(resolve({R"(model.layers=[{"type": "Dens"}])"}),
                    contains("did you mean \"Dense\""));
}

TEST_CASE("a setting that would be ignored is an error") {
  CHECK_THROWS_WITH(resolve({"model.output=softmax", "model.negatives=3"}),
                    contains("model.negatives has no effect"));
  CHECK_THROWS_WITH(resolve({"model.type=bigram", "model.window=3"}),
                    contains("model.window has no effect"));
  CHECK_THROWS_WITH(resolve({"training.momentum=0.9"}),
                    contains("training.momentum has no effect"));
  CHECK_NOTHROW(resolve({"model.output=softmax", "model.negatives=3", "model.negatives=null"}));
}

TEST_CASE("a resolved config resolves to itself, at any corpus size") {
  for (const auto& entry : std::filesystem::directory_iterator(source_file("configs"))) {
    if (entry.path().extension() != ".json" || entry.path().stem() == "schema") continue;
    const nn::Json resolved = models::resolve(models::Config::load(entry.path()), {5000}).to_json();
    models::Config again;
    again.merge(resolved, "/");
    CHECK(models::resolve(again, {5'000'000}).to_json() == resolved);
  }
}

TEST_CASE("the engine follows the values of the settings, not whether they are spelled out") {
  const auto resolved = [](const Changes& changes) {
    return models::resolve(changed({}, changes), {1000});
  };
  for (const char* neutral : {"model.dropout=0", "model.bias=none", "model.activation=linear",
                              "training.clip_norm=0", "training.weight_decay=0"})
    CHECK(resolved({neutral}).to_json() == resolved({}).to_json());
  for (const char* other : {"model.dropout=0.1", "model.bias=vector", "model.activation=tanh",
                            "training.batch_size=256"})
    CHECK(resolved({other}).training.optimizer == models::OptimizerKind::lazy_adam);
}

TEST_CASE("settings are the same in a host program with decimal commas") {
  const Scratch scratch;
  if (scratch.run("localedef -i de_DE -f UTF-8 ./de").status != 0) skip("no locale sources");
  const auto resolved = [] {
    return models::resolve(changed({}, {"model.dropout=0.4", "training.optimizer=sgd"}), {50})
        .flattened();
  };
  const auto expected = resolved();
  setenv("LOCPATH", (scratch / "").c_str(), 1);
  REQUIRE(std::setlocale(LC_ALL, "de") != nullptr);
  CHECK(std::strtod("0,5", nullptr) == 0.5);
  CHECK(resolved() == expected);
  std::setlocale(LC_ALL, "C");
}

TEST_CASE("the published schema is the reader's own") {
  CHECK(nn::Json::parse(std::ifstream(source_file("configs/schema.json"))) ==
        models::config_schema());
}

TEST_CASE("layers from a config, and GloVe, learn") {
  const Scratch scratch;
  const std::string layers =
      R"(model.layers=[{"type": "Dense", "units": 8, "activation": "tanh"}, {"type": "Dropout", "rate": 0.1}, {"type": "Dense", "units": 6}])";
  const Changes changes =
      GENERATE_COPY(Changes{layers, "model.dimensions=null", "model.output=softmax"},
                    Changes{layers, "model.dimensions=null", "model.type=cbow",
                            "training.batch_size=32", "training.subsample=0"},
                    Changes{"model.type=glove", "training.epochs=100"},
                    Changes{"model.type=bigram", "training.batch_size=32"});
  Training training(changed(
      on_file(scratch.write("text", topic_text(400)), {"training.learning_rate=0.02"}), changes));
  training.run();
  INFO(nn::join(changes));
  CHECK(topic_purity(training) > 0.95);
}

TEST_CASE("vectors may be the input rows, the output rows or their sum") {
  const Scratch scratch;
  const auto config = on_file(scratch.write("text", topic_text(50)));
  const nn::Tensor input = trained_vectors(config);
  const nn::Tensor output = trained_vectors(changed(config, {"model.vectors=output"}));
  CHECK(gap(input, output) > 0);
  CHECK(gap(trained_vectors(changed(config, {"model.vectors=sum"})), (input + output).value()) ==
        0);
}

TEST_CASE("scores are taken after each epoch, with their coverage") {
  const Scratch scratch;
  Training training(on_file(
      scratch.write("text", topic_text(400)),
      {"training.subsample=0",
       "evaluation.pairs=" + scratch.write("pairs", "a1 a2 9\nb1 b2 9\na1 b1 1\nx y 5\n").string(),
       "evaluation.analogies=" +
           scratch.write("analogies", ": all\na1 a2 b1 b2\nw x y z\n").string()}));
  training.run();
  const auto& history = training.progress().history;
  CHECK(history["pairs"].back() > 0.8);
  CHECK(history["pairs_coverage"] == std::vector{0.75, 0.75, 0.75});
  CHECK(history["analogies_coverage"].back() == 0.5);
}

TEST_CASE("a run that goes through a checkpoint every few steps ends as one left alone") {
  const Scratch scratch;
  const Changes engine =
      GENERATE(Changes{}, Changes{"training.deterministic=true", "model.type=cbow"},
               Changes{"model.output=softmax", "model.dropout=0.2",
                       "training.final_learning_rate=0", "training.subsample=0.01"});
  const auto config = changed(
      on_file(scratch.write("text", topic_text(150)), {"training.validation_split=0.2"}), engine);
  Training alone(config, {.takes_snapshots = true});
  alone.run();
  for (int leg = 0;; ++leg) {
    Training training(config, {.takes_snapshots = true});
    if (leg > 0) training.resume(nn::Safetensors::open(scratch / "checkpoint"));
    int steps = 0;
    if (!training.run([&] { return ++steps < 1 + leg % 7; })) {
      saved(training.checkpoint(), scratch / "checkpoint");
      continue;
    }
    CHECK(leg > 3);
    CHECK(same_weights(training.model(), alone.model()));
    CHECK(training.progress().history.series == alone.progress().history.series);
    CHECK(gap(training.snapshots().vectors[1], alone.snapshots().vectors[1]) == 0);
    break;
  }
}

TEST_CASE("resuming with another config or corpus names the change") {
  const Scratch scratch;
  const auto config = on_file(scratch.write("text", topic_text(50)));
  const auto checkpoint =
      nn::Safetensors::open(saved(Training(config).checkpoint(), scratch / "checkpoint"));
  CHECK_THROWS_WITH(Training(changed(config, {"model.window=3"})).resume(checkpoint),
                    contains("model.window was 8 and is now 3"));
  CHECK_NOTHROW(Training(on_file(scratch.write("moved", topic_text(50)), {"training.threads=2"}))
                    .resume(checkpoint));
  scratch.write("text", topic_text(51));
  CHECK_THROWS_WITH(Training(config).resume(checkpoint), contains("the corpus had 400 tokens"));
}

TEST_CASE("extending a model keeps the old rows, merges counts, and can freeze") {
  const Scratch scratch;
  const Changes engine = GENERATE(
      Changes{}, Changes{"training.deterministic=true", "model.type=cbow"},
      Changes{"model.output=hierarchical_softmax"},
      Changes{"model.output=softmax", "training.weight_decay=0.1", "training.learning_rate=0.02"});
  INFO(nn::join(engine));
  const auto config = [&](const nn::Path& text, const Changes& changes) {
    return changed(changed(on_file(text, {"training.subsample=0"}), engine), changes);
  };
  Training old(config(scratch.write("old", topic_text(300, 5)), {}));
  old.run();
  const std::string start =
      "training.start_from=" + saved(to_model_file(old.result()), scratch / "model").string();
  const auto more = scratch.write("new", topic_text(300, 8));

  Training adapting(config(more, {start, "model.dimensions=null"}));
  const auto& words = adapting.corpus().vocabulary();
  CHECK(words.size() == 32);
  CHECK(std::ranges::equal(words.words().first(20), old.corpus().vocabulary().words()));
  CHECK(words.count(0) == old.corpus().vocabulary().count(0) + adapting.corpus().counts()[0]);
  CHECK(gap(first_rows(adapting.vectors(), 20), old.vectors()) == 0);
  adapting.run();
  CHECK(gap(first_rows(adapting.vectors(), 20), old.vectors()) > 0);

  Training frozen(config(more, {start, "training.freeze=true"}));
  frozen.run();
  CHECK(gap(first_rows(frozen.vectors(), 20), old.vectors()) == 0);
  CHECK(topic_purity(frozen) > 0.95);
  CHECK_THROWS_WITH(Training(config(more, {start, "corpus.lowercase=false"})),
                    contains("corpus.lowercase"));
}

TEST_CASE("a run can start from anyone's vectors") {
  const Scratch scratch;
  const auto config =
      on_file(scratch.write("text", topic_text(50)),
              {"training.start_from=" + scratch.write("glove.txt", "a1 1 2\nabsent 3 4\n").string(),
               "training.freeze=true"});
  CHECK_THROWS_WITH(Training(config), contains("2 dimensions, and this model of 12"));
  CHECK(gap(first_rows(trained_vectors(changed(config, {"model.dimensions=null"})), 2),
            nn::Tensor::matrix({{1, 2}, {3, 4}})) == 0);
}

TEST_CASE("the model file brings back the whole network") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow", "bigram", "glove");
  Training training(on_file(scratch.write("text", topic_text(50)), {"model.type=" + type}));
  training.run();
  CHECK(same_weights(nn::Model::load(saved(to_model_file(training.result()), scratch / "model")),
                     training.model()));
}
