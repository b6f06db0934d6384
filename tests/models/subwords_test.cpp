// Words as bags of n-grams: in training, and for words that were never seen.
#include "models/query/slips.hpp"
#include "tests/models/runs.hpp"

using namespace testing;
using models::Training;
using Words = std::vector<std::string>;

namespace {

// Four topics, whose words are a stem and a number.
std::string stem_text(int lines) {
  const std::map<char, std::string> stems{
      {'a', "apple"}, {'b', "birch"}, {'c', "cloud"}, {'d', "drum"}};
  std::string text;
  for (const char letter : topic_text(lines, 20))
    text += stems.contains(letter) ? stems.at(letter) : std::string(1, letter);
  return text;
}

nn::Path saved(Training& training, const nn::Path& path) {
  save_model(training.result(), path);
  return path;
}

}  // namespace

TEST_CASE("n-grams count characters, and only those that words share get a row") {
  CHECK(models::ngrams_of("cat", {3, 4}) == Words{"<ca", "<cat", "cat", "cat>", "at>"});
  CHECK(models::ngrams_of("öλ猫", {1, 2}) == Words{"<ö", "ö", "öλ", "λ", "λ猫", "猫", "猫>"});

  const models::Vocabulary words({"cat", "cats", "dog"});
  const models::Bags bags(words, models::Ngrams::shared_by(words, {3, 4}), 0.4);
  CHECK(std::ranges::equal(bags.ngrams().listed.words(), Words{"<ca", "<cat", "cat"}));
  CHECK(bags.of_words().columns == std::vector<nn::Id>{0, 3, 4, 5, 1, 3, 4, 5, 2});
  CHECK(bags.of_words().weights ==
        std::vector{0.4F, 0.2F, 0.2F, 0.2F, 0.4F, 0.2F, 0.2F, 0.2F, 1.0F});
}

TEST_CASE("an unseen word lands among its relatives, whatever trained the model") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow");
  const Changes engine =
      GENERATE(Changes{}, Changes{"training.deterministic=true"}, Changes{"training.threads=3"},
               Changes{"model.output=hierarchical_softmax"},
               Changes{"training.batch_size=64", "training.learning_rate=0.02"},
               Changes{"model.output=softmax", "training.learning_rate=0.02"});
  INFO(type << " " << nn::join(engine));
  Training training(
      changed(on_file(scratch.write("text", stem_text(600)),
                      {"model.type=" + type, "model.subwords=true", "training.subsample=0"}),
              engine));
  training.run();
  CHECK(topic_purity(training) > 0.95);

  models::Lexicon lexicon(models::load_model(saved(training, scratch / "model")));
  for (const char* unseen : {"Apples", "birhch7", "cloudy", "drums"}) {
    const auto nearest = models::nearest(lexicon.vectors(), lexicon.row(unseen), 1);
    CHECK(lexicon.vectors().word(nearest[0].row)[0] == std::tolower(unseen[0]));
  }
  CHECK(lexicon.notes().built == Words{"apples", "birhch7", "cloudy", "drums"});
  CHECK_THROWS_WITH(lexicon.row("zzzz"), contains("no known n-gram"));
  CHECK(nn::Model::load(scratch / "model").count_params() == training.model().count_params());
}

TEST_CASE("a word with one slip in it is nearest to the word that was meant") {
  // Random words that share most of their n-grams with others, so that those alone say little.
  nn::Random random(1);
  Words words(300);
  for (std::string& word : words) {
    for (int i = 0; i < 9; ++i) word += Words{"a", "e", "r", "t", "ä"}[random.below(5)];
  }
  std::string text;
  for (int i = 0; i < 20'000; ++i)
    text += words[i / 8 % 30 * 10 + random.below(10)] + (i % 8 == 7 ? "\n" : " ");
  const Scratch scratch;
  Training training(
      on_file(scratch.write("text", text), {"model.subwords=true", "model.dimensions=50"}));
  training.run();
  models::Lexicon lexicon(training.result());
  int found = 0;
  for (const std::string& word : words) {
    const std::size_t at = word.find_first_of("aert", 3);
    const Words slips{std::string(word).erase(at, 1), std::string(word).insert(at, "ö"),
                      std::string(word).replace(at, 1, "x")};
    const auto near = models::nearest(lexicon.vectors(), lexicon.row(slips[random.below(3)]), 3);
    found += std::ranges::count(near, lexicon.row(word), &models::Neighbour::row) > 0 ? 1 : 0;
  }
  CHECK(found > 270);
}

TEST_CASE("a slip leads to the most frequent word that is exactly one slip away") {
  const models::Vocabulary words({"those", "later", "house", "clear", "mouse", "häuser"},
                                 {9, 8, 7, 6, 5, 4});
  const models::Slips slips(models::WordVectors::owning(words, std::vector<float>(6), 1));
  const std::map<std::string, std::string> meant{{"hosue", "house"},  {"claer", "clear"},
                                                 {"louse", "house"},  {"mousse", "mouse"},
                                                 {"äuser", "häuser"}, {"cleer", "clear"}};
  for (const auto& [typed, word] : meant) CHECK(slips.original_of(typed) == words.find(word));
  for (const char* typed : {"hous", "ohsue", "alate"}) CHECK_FALSE(slips.original_of(typed));
}

TEST_CASE("subwords are deterministic, and resume to the same bytes") {
  const Scratch scratch;
  const auto config = on_file(scratch.write("text", stem_text(3000)),
                              {"model.subwords=true", "training.deterministic=true"});
  Training stopped(changed(config, {"training.threads=3"}));
  int steps = 0;
  REQUIRE_FALSE(stopped.run([&] { return ++steps < 130; }));
  Training resumed(changed(config, {"training.threads=2"}));
  resumed.resume(stopped.checkpoint());
  resumed.run();
  CHECK(gap(resumed.vectors(), trained_vectors(changed(config, {"training.threads=1"}))) == 0);
}

TEST_CASE("extending keeps the old vectors, with subwords before, after or both") {
  const Scratch scratch;
  const auto [before, after] =
      GENERATE(std::pair("true", "true"), std::pair("true", "false"), std::pair("false", "true"));
  const Changes common{"model.type=cbow", "training.subsample=0", "vocabulary.min_count=1"};
  Training old(changed(on_file(scratch.write("old", stem_text(2000)), common),
                       {fmt::format("model.subwords={}", before)}));
  old.run();
  Training extended(
      changed(on_file(scratch.write("new", "apple1 pineapple apple2 apple3\n"), common),
              {fmt::format("model.subwords={}", after),
               "training.start_from=" + saved(old, scratch / "model").string()}));
  extended.run();
  INFO(before << " " << after);
  CHECK(gap(nn::slice(extended.vectors(), 0, 0, old.task().words()).value(), old.vectors()) < 0.01);
}
