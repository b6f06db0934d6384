// Files that releases wrote must open in every later one. tests/formats/ has a folder for each
// format version; its models were trained on the royal family's sentences, from standard input.
#include <fstream>
#include <iterator>

#include "models/formats/load.hpp"
#include "models/query/classifier.hpp"
#include "nn/io/safetensors.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/reference.hpp"

using namespace testing;

TEST_CASE("a model of each version opens whole") {
  for (const auto& version : std::filesystem::directory_iterator(source_file("tests/formats"))) {
    const auto expected = models::load_vectors(version.path() / "vectors.txt");
    const auto vectors = models::load_vectors(version.path() / "model.safetensors");
    CHECK(std::ranges::equal(vectors.values(), expected.values()));
    CHECK(std::ranges::equal(vectors.vocabulary().words(), expected.vocabulary().words()));

    const auto model = nn::Model::load(version.path() / "model.safetensors");
    CHECK(model.count_params() == 137);
    CHECK(std::ranges::equal(model.weight("hidden/kernel").value().values(), expected.values()));
    CHECK(nn::sum(model.predict(nn::one_hot({0, 1, 2, -1}, 27).reshaped({1, 4, 27})))
              .value()
              .item() == Approx(1));
  }
}

TEST_CASE("a checkpoint of each version resumes, with its history") {
  const std::string name = GENERATE("fused_checkpoint.safetensors", "graph_checkpoint.safetensors");
  for (const auto& version : std::filesystem::directory_iterator(source_file("tests/formats"))) {
    const Scratch scratch;
    std::filesystem::copy(version.path() / name, scratch / "checkpoint.safetensors");
    const Outcome outcome = scratch.run("train --out . --resume <" +
                                        source_file("configs/corpora/royal_family.txt").string());
    CHECK_THAT(outcome.out, contains("Resuming"));
    const auto first_loss = static_cast<float>(
        nn::Safetensors::open(version.path() / name).values<double>("history/loss")[0]);
    CHECK_THAT(scratch.read("history.csv"),
               contains(fmt::format("\n1,{}\n", first_loss)) && contains("\n12,"));
  }
}

TEST_CASE("a network of each version gives the answer that it gave to a padded sequence") {
  for (const auto& version : std::filesystem::directory_iterator(source_file("tests/formats"))) {
    std::ifstream file(version.path() / "sequences.txt");
    const std::vector<float> expected(std::istream_iterator<float>(file), {});
    const auto model = nn::Model::load(version.path() / "sequences.safetensors");
    CHECK(gap(model.predict(nn::ids({2, 1, -1}, {1, 3})),
              nn::Tensor({1, std::ssize(expected)}, expected)) < 1e-5);
  }
}

TEST_CASE("a model of each version knows its stop words and phrases") {
  for (const auto& version : std::filesystem::directory_iterator(source_file("tests/formats"))) {
    CHECK(Scratch()
              .run("echo Only a man can be a king | vectors tokenize " +
                   (version.path() / "phrases.safetensors").string())
              .out == "only man can_be king\n");
  }
}

TEST_CASE("extending a model of each version goes on training its phrases") {
  for (const auto& version : std::filesystem::directory_iterator(source_file("tests/formats"))) {
    const Scratch scratch;
    scratch.run(
        "yes only a man can be a king | head -500 | train --corpus - --out o --set "
        "training.start_from=" +
        (version.path() / "phrases.safetensors").string());
    const auto vectors = models::load_vectors(scratch / "o");
    CHECK(vectors.vocabulary().count(vectors.find("can_be").value()) > 500);
  }
}

TEST_CASE("a classifier gives a text the probabilities that it gave it") {
  const auto model = models::load_model(source_file("tests/formats/2/classifier.safetensors"));
  const auto [label, probability] =
      models::Classifier(model).predict("Not bad, not dull", 1).words[0];
  CHECK(label == "positive");
  CHECK(probability == Approx(0.5721097).margin(1e-5));
}

TEST_CASE("a model's n-grams give an unseen word the vector that they gave it") {
  const auto model = models::load_model(source_file("tests/formats/2/subwords.safetensors"));
  std::ifstream then(source_file("tests/formats/2/subwords.txt"));
  std::string word;
  then >> word;
  CHECK(model.ngrams.value().build(word) == std::vector(std::istream_iterator<float>(then), {}));
}
