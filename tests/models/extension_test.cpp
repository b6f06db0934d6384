// Extending a model keeps what it knew, and learns what is new.
#include <nlohmann/json.hpp>

#include "tests/models/runs.hpp"

using namespace testing;
using models::Training;
using models::WordVectors;
using nn::Index;

namespace {

constexpr int ring = 200;

// Lines of words that lie near each other on a ring, so that each word has a place of its own.
std::string ring_text(int lines, int seed, const std::function<std::string(Index)>& name) {
  nn::Random random(seed);
  std::string text;
  for (int line = 0; line < lines; ++line) {
    const Index start = random.below(ring);
    for (int i = 0; i < 8; ++i)
      text += name((start + random.below(5) + random.below(5)) % ring) + " ";
    text += '\n';
  }
  return text;
}

std::string usual_name(Index place) { return fmt::format("w{}", place); }

}  // namespace

TEST_CASE("old words stay, and a new name lands beside its original") {
  const Scratch scratch;
  const std::string type = "model.type=" + std::string(GENERATE("cbow", "skip_gram"));
  const Changes common{type, "model.dimensions=32", "training.epochs=null"};
  Training old(on_file(scratch.write("old", ring_text(20'000, 1, usual_name)), common));
  old.run();
  const WordVectors before = old.word_vectors();

  // From the model, or from its vectors alone at any scale.
  const float scale = GENERATE(0.0F, 0.02F, 1.0F, 30.0F);
  nn::OutputFile file(scratch / "start");
  if (scale == 0) to_model_file(old.result()).write(file);
  for (Index row = 0; row < ring && scale > 0; ++row) {
    std::string line(before.word(row));
    for (const float value : before.row(row)) line += fmt::format(" {}", scale * value);
    file.write(line + "\n");
  }
  file.commit();

  // The new text renames some words, and uses ten others as the old one never did.
  const auto new_name = [](Index place) {
    if (place % 20 == 0 && place < 100) return fmt::format("new{}", place);
    return usual_name(place >= 150 && place < 160 ? place - 30 : place);
  };
  Training extended(changed(on_file(scratch.write("new", ring_text(600, 2, new_name)), common),
                            {"training.start_from=" + (scratch / "start").string()}));
  extended.run();
  const WordVectors after = extended.word_vectors();
  INFO(type << " at a scale of " << scale);
  CHECK(extended.summary()["new_words"] == 5);
  CHECK(extended.summary()["matched_words"] == ring - 15);
  CHECK(extended.summary()["old_words_similarity"] > 0.99);
  for (Index row = 0; row < ring; ++row)
    CHECK(models::cosine(before.row(row), after.row(row)) > 0.9);
  for (Index place = 0; place < 100; place += 20) {
    const auto nearest = models::nearest(after, after.find(new_name(place)).value(), 1);
    const Index found = std::stoi(std::string(after.word(nearest[0].row).substr(1)));
    CHECK(std::abs((found - place + ring + 100) % ring - 100) <= 2);
  }
}

TEST_CASE("a word moves as far as its evidence is new, on both engines") {
  const Scratch scratch;
  const Changes engine = GENERATE(Changes{}, Changes{"training.deterministic=true"},
                                  Changes{"training.batch_size=64", "training.learning_rate=0.01"});
  const auto lines = [](int count, const std::string& line) {
    std::string text;
    for (int i = 0; i < count; ++i) text += line;
    return text;
  };
  const Changes common{"training.subsample=0", "training.epochs=5", "vocabulary.min_count=1"};
  const std::string old_text =
      topic_text(3000) + lines(3, "a1 a2 seldom a3 a4\n") + lines(1000, "a1 a2 often a3 a4\n");
  Training old(changed(on_file(scratch.write("old", old_text), common), engine));
  old.run();
  nn::OutputFile file(scratch / "start");
  to_model_file(old.result()).write(file);
  file.commit();

  const std::string new_text =
      lines(40, "b1 b2 seldom b3 b4\nb5 b6 often b7 b8\n") + topic_text(100);
  Training extended(changed(changed(on_file(scratch.write("new", new_text), common), engine),
                            {"training.start_from=" + (scratch / "start").string()}));
  extended.run();
  const WordVectors after = extended.word_vectors();
  const auto topic_of = [&](const char* word) {
    const auto to = [&](const char* other) {
      return models::cosine(after.row(after.find(word).value()),
                            after.row(after.find(other).value()));
    };
    return to("a9") > to("b9") ? 'a' : 'b';
  };
  INFO(nn::join(engine));
  CHECK(topic_of("seldom") == 'b');
  CHECK(topic_of("often") == 'a');
}
