// This file names none of nn's layers, so it also shows that such a program can load a model.
#include <nlohmann/json.hpp>

#include "models/formats/model_file.hpp"
#include "nn/graph/checks.hpp"
#include "nn/io/files.hpp"
#include "nn/train/model.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

using testing::Scratch;

namespace {

std::string run(const Scratch& scratch, const std::string& example,
                const std::string& arguments = "") {
  const auto outcome =
      scratch.run("examples='" + testing::source_file("apps/examples").string() + "'\n'" +
                  testing::program("examples/" + example) + "' " + arguments);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

// The number after "LABEL: ".
double figure(const std::string& output, const std::string& label) {
  const auto at = output.find(label + ": ");
  REQUIRE(at != std::string::npos);
  return std::stod(output.substr(at + label.size() + 2));
}

nn::Json run_json(const Scratch& scratch) { return nn::Json::parse(scratch.read("out/run.json")); }

std::string without_spaces(const nn::Path& path) {
  std::string text(nn::MappedFile(path).bytes());
  std::erase(text, ' ');
  return text;
}

}  // namespace

TEST_CASE("the royal family ends with a loss that Keras also reaches") {
  const auto output = run({}, "royal_family");
  // The range over 200 seeds, from tests/reference/seed_spread.json.
  CHECK(figure(output, "loss") > 2.249);
  CHECK(figure(output, "loss") < 2.482);
}

TEST_CASE("XOR is learned, and loaded by a program that names no layer") {
  const Scratch scratch;
  run(scratch, "xor", "xor.safetensors");
  const nn::Tensor answers = nn::Model::load(scratch / "xor.safetensors")
                                 .predict(nn::Tensor::matrix({{0, 0}, {0, 1}, {1, 0}, {1, 1}}));
  for (const int i : {0, 1, 2, 3})
    CHECK(answers.values()[i] == Approx(i == 1 || i == 2).margin(0.05));
}

TEST_CASE("pretrained vectors carry the classifier to words that it was not trained on") {
  const Scratch scratch;
  run(scratch, "../train", R"(--config "$examples/topics.json" --out out)");
  const auto output = run(scratch, "pretrained", R"(out "$examples/messages.csv" m)");
  CHECK(figure(output, "frozen test accuracy") == 1);
  CHECK(figure(output, "tuned test accuracy") == 1);
  CHECK(figure(output, "tuned loss") < figure(output, "frozen loss") / 2);
  CHECK(run(scratch, "pretrained", R"(out/vectors.bin "$examples/messages.csv" m)") == output);

  const auto words = models::read_vocabulary(nn::Safetensors::open(scratch / "m"));
  const nn::Tensor snow = nn::ragged_ids({{words.find("snow").value()}});
  CHECK(nn::argmax(nn::Model::load(scratch / "m").predict(snow))[0] == 1);
}

TEST_CASE("a GRU learns to spell names") {
  // Telling 18 names of 6.2 letters apart takes a perplexity of at least 1.6.
  const double perplexity = figure(run({}, "names"), "perplexity");
  CHECK(perplexity > 1.6);
  CHECK(perplexity < 3);
}

TEST_CASE("item2vec places an item that nobody bought by its aisle") {
  const auto output = run({}, "item2vec");
  CHECK(figure(output, "last loss") < figure(output, "first loss") / 2);
  // Of four foods, only the baskets tell which belong together.
  CHECK_THAT(output, contains("crisps is like nuts") && contains("nuts is like crisps"));
  CHECK_THAT(output, contains("cider is like beer") || contains("cider is like wine"));
}

TEST_CASE("an op, a loss, an optimizer and a callback of one's own learn a wave") {
  const auto output = run({}, "own_parts");
  CHECK(figure(output, "first loss") > 0.1);
  CHECK(figure(output, "last loss") <= 0.002);
  CHECK(figure(output, "epochs") < 300);
  CHECK(figure(output, "loss after the loop") < 0.002);
}

TEST_CASE("a layer of one's own conforms, trains from a config, and is saved and loaded") {
  CHECK_NOTHROW(nn::check_layer("AttentionPooling"));

  const Scratch scratch;
  run(scratch, "my_train", R"(--config "$examples/my_train/attention.json" --out out)");
  const nn::Index words = run_json(scratch)["vocabulary_size"];
  CHECK(run_json(scratch)["final_loss"] < std::log(words) / 2);

  const auto model = nn::Model::load(scratch / "out/model.safetensors");
  CHECK(sum(abs(model.weight("attention_pooling/query"))).value().item() > 1);
  // Padding gets no attention, so one word alone says what six of it do.
  const auto guess = [&](const std::vector<nn::Id>& context) {
    return model.predict(nn::one_hot(context, words).reshaped({1, 6, words}));
  };
  CHECK(sum(abs(guess({3, -1, -1, -1, -1, -1}) - guess({3, 3, 3, 3, 3, 3}))).value().item() < 1e-4);

  const auto plain = scratch.run(
      "train --config '" + testing::source_file("apps/examples/my_train/attention.json").string() +
      "' --out plain");
  CHECK_THAT(plain.err, contains(R"(model.layers[1].type: no layer "AttentionPooling")"));
}

TEST_CASE("a model type of one's own trains from a config") {
  const Scratch scratch;
  run(scratch, "my_train", R"(--config "$examples/my_train/next_word.json" --out out)");
  const auto explained = run(
      scratch, "my_train",
      R"(--config "$examples/my_train/next_word.json" --out far --set model.distance=2 --explain)");
  CHECK_THAT(explained,
             contains("Each word predicts one that follows it.") && contains("chop    ->  onions"));
  CHECK_THAT(scratch.read("far/report.html"), contains("Each word predicts one that follows it."));
  const double words = run_json(scratch)["vocabulary_size"];
  CHECK(run_json(scratch)["final_loss"] < std::log(words) / 2);
}

TEST_CASE("the answers to the second lesson's first part pass, and both networks find the queen") {
  const std::string output = run({}, "lesson_by_hand_answers");
  for (const std::string name : {"learn          ", "learn_sampled  "})
    CHECK_THAT(output, contains(name + "right   king - man + woman is nearest to queen"));
}

TEST_CASE("the second lesson's first part needs only a compiler, and rejects the usual mistakes") {
  const Scratch scratch;
  REQUIRE(scratch
              .run("root='" + testing::source_file("").string() + R"('
    mkdir -p apps/examples tools && cp "$root/run" . && cp "$root/tools/packages.sh" tools &&
    cp -r "$root/apps/examples/lesson" apps/examples)")
              .status == 0);
  // Should a mistake pass, `run` must stop, and not install packages and build the library.
  scratch.run("echo 'install_packages() { exit 3; }; quietly() { exit 3; }' >> tools/packages.sh");
  const auto check_with = [&](const std::string& right, const std::string& wrong) {
    std::string source = scratch.read("apps/examples/lesson/answers_by_hand.cpp");
    const auto at = source.find(right);
    REQUIRE(at != std::string::npos);
    scratch.write("apps/examples/lesson/yours_by_hand.cpp",
                  source.replace(at, right.size(), wrong));
    const auto outcome = scratch.run("./run lesson");
    INFO(wrong << '\n' << outcome.err);
    CHECK(outcome.status == 1);
    return outcome.out;
  };

  CHECK_THAT(check_with("row[id] = 1;", "throw NotYet{1};"),
             contains("one_hot        not written yet") && contains("dense          right") &&
                 contains("waits for exercise 1") && contains("Next: exercise 1"));
  CHECK_THAT(check_with("row[id] = 1;", "row[size] = 1;"), contains("it crashed") &&
                                                               contains("first it needs one_hot") &&
                                                               contains("learn_sampled  right"));
  for (const auto& [right, wrong, verdict] :
       {std::array<std::string, 3>{"std::ranges::max(scores)", "scores[0]", "softmax        wrong"},
        {"f(x - nudge)) / (2 * nudge)", "f(x)) / nudge", "chain_rule     wrong"},
        {"output_slope * second", "output_slope", "chain_rule     wrong"},
        {"error * network.second[d][other];",
         "error * (network.second[d][other] - rate * error * hidden[d]);", "learn          wrong"},
        {"const Vector hidden = network.first", "const Vector& hidden = network.first",
         "learn_sampled  wrong"},
        {"is_real ? yes : 1 - yes", "yes", "learn_sampled  wrong"},
        {"is_real ? yes - 1 : yes", "is_real ? yes - 1 : 0", "learn_sampled  wrong"}})
    CHECK_THAT(check_with(right, wrong), contains(verdict));
}

TEST_CASE("the second lesson rejects answers that are swapped, or that pass no gradient back") {
  const auto outcome = Scratch().run("'" + testing::program("examples/lesson_mistakes") + "'");
  CHECK(outcome.status == 1);
  for (const std::string verdict :
       {"MyDense        wrong: the output is right, but the gradient of the bias",
        "last_word      wrong", "average        wrong",
        "recurrent      wrong: the output is right, but the gradient of x",
        "attention      wrong: the output is right, but the gradient of x"})
    CHECK_THAT(outcome.out, contains(verdict));
}

TEST_CASE("the second lesson's answers pass, and each rung wins a game that the last lost") {
  const std::string output = run({}, "lesson_answers");
  const auto score = [&](const std::string& rung, const std::string& game) {
    return std::stoi(output.substr(output.find(game, output.find(". " + rung)) + game.size()));
  };
  for (const auto& [lower, higher, game] :
       {std::array<std::string, 3>{"last_word", "average", "anywhere"},
        {"average", "recurrent", "later"},
        {"recurrent", "attention", "lookup"}}) {
    CHECK(score(lower, game) < 70);
    CHECK(score(higher, game) > 90);
  }
}

TEST_CASE("the code in docs/layers.md is taken from the examples") {
  std::string sources;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(testing::source_file("apps/examples"))) {
    if (file.is_regular_file()) sources += without_spaces(file);
  }
  const std::string page = without_spaces(testing::source_file("docs/layers.md"));
  int excerpts = 0;
  for (const std::string fence : {"```cpp\n", "```json\n", "```cmake\n"}) {
    for (auto at = page.find(fence); at != std::string::npos;
         at = page.find(fence, at), ++excerpts) {
      at += fence.size();
      const std::string excerpt = page.substr(at, page.find("\n```", at) - at);
      INFO(excerpt);
      CHECK(sources.find(excerpt) != std::string::npos);
    }
  }
  CHECK(excerpts >= 10);
}
