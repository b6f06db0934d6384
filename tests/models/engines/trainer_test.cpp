// The fused trainer as a whole, and the ways in which other word2vec trainers fail their users.
#include <set>

#include "tests/models/runs.hpp"

using namespace testing;
using models::Training;
using nn::Index;

namespace {

// One line of distinct words.
std::string numbered_words(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format("w{} ", i);
  return text;
}

// The mean cosine of words of one topic, and of words of different topics.
std::array<double, 2> topic_cosines(Training& training) {
  const auto words = training.word_vectors();
  const nn::Variable rows = training.vectors();
  const nn::Variable units = rows / nn::sqrt(nn::sum(nn::square(rows), 1, true));
  const nn::Tensor cosines = nn::matmul(units, nn::transpose(units)).value();
  std::array<double, 2> sums{};
  std::array<double, 2> counts{};
  for (nn::Id a = 0; a < words.size(); ++a) {
    for (nn::Id b = 0; b < a; ++b) {
      const int kind = words.vocabulary().word(a)[0] == words.vocabulary().word(b)[0] ? 0 : 1;
      sums[kind] += cosines.row(a)[b];
      ++counts[kind];
    }
  }
  return {sums[0] / counts[0], sums[1] / counts[1]};
}

std::vector<std::vector<nn::Id>> contexts(const models::WindowGenerator& generator,
                                          models::Range all, Index length) {
  std::vector<std::vector<nn::Id>> found;
  for (Index piece = 0; piece * length < all.size(); ++piece) {
    const auto [tokens, windows] = generator.windows(all.piece(piece, length), 3);
    for (const auto [first, centre, last] : windows) {
      found.emplace_back(tokens.begin() + first, tokens.begin() + last).push_back(tokens[centre]);
    }
  }
  return found;
}

}  // namespace

TEST_CASE("both models learn with both outputs, on both engines") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow");
  const std::string output = GENERATE("negative_sampling", "hierarchical_softmax");
  const Changes engine = GENERATE(Changes{}, Changes{"training.deterministic=true"},
                                  Changes{"training.batch_size=64", "training.learning_rate=0.02"});
  Training training(
      changed(on_file(scratch.write("text", topic_text(400)),
                      {"model.type=" + type, "model.output=" + output, "training.epochs=6",
                       "training.subsample=0", "training.validation_split=0.1"}),
              engine));
  INFO(type << " " << output << " " << nn::join(engine));
  CHECK((training.engine().facts().name == "layer graph") == (engine.size() == 2));
  training.run();
  const auto& history = training.progress().history;
  CHECK(topic_purity(training) > 0.95);
  CHECK(history["loss"].back() < history["loss"].front());
  CHECK(history["val_loss"].back() == Approx(history["loss"].back()).epsilon(0.1));
}

TEST_CASE("sgd and adagrad learn at their default rates, on few words and on many") {
  const Scratch scratch;
  const std::string optimizer = GENERATE("sgd", "adagrad");
  const int words = GENERATE(3, 150);
  const Changes model = GENERATE(
      Changes{}, Changes{"model.output=hierarchical_softmax"},
      Changes{"model.type=cbow", "training.epochs=20"},
      Changes{"model.bias=vector", "training.epochs=10"},
      Changes{
          "model.dimensions=null",
          R"(model.layers=[{"type": "Embedding", "output_dim": 12}, {"type": "Dense", "units": 12, "activation": "tanh"}])",
          "training.epochs=10"});
  INFO(optimizer << " " << words << " " << nn::join(model));
  Training training(changed(on_file(scratch.write("text", topic_text(1500, words)),
                                    {"training.optimizer=" + optimizer, "training.subsample=0"}),
                            model));
  training.run();
  CHECK(training.warning().empty());
  CHECK(topic_purity(training) > 0.95);
}

TEST_CASE("several threads without locks learn what one thread does") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow");
  const std::string output = GENERATE("negative_sampling", "hierarchical_softmax");
  const auto config = on_file(scratch.write("text", topic_text(6000, 50)),
                              {"model.type=" + type, "model.output=" + output,
                               "training.subsample=0", "training.validation_split=0.1"});
  Training alone(changed(config, {"training.threads=1"}));
  Training together(changed(config, {"training.threads=4"}));
  alone.run();
  together.run();
  CHECK_FALSE(together.engine().facts().reproducible);
  CHECK(topic_purity(together) > 0.95);
  CHECK(together.progress().history["val_loss"].back() ==
        Approx(alone.progress().history["val_loss"].back()).epsilon(0.02));
}

TEST_CASE("windows do not depend on where the corpus is cut") {
  const Scratch scratch;
  const Training training(on_file(scratch.write("text", topic_text(9, 10, 300, 4) + topic_text(30)),
                                  {"training.subsample=0.002"}));
  const models::WindowGenerator generator(training.corpus(), training.config());
  const models::Range all{0, training.corpus().size()};
  for (const Index length : {1, 7, 301})
    CHECK(contexts(generator, all, length) == contexts(generator, all, all.size()));
}

TEST_CASE("subsampling keeps word2vec's share, and windows shrink evenly") {
  const Scratch scratch;
  std::string text;
  for (int i = 0; i < 20'000; ++i) text += "a ";
  const Training training(
      on_file(scratch.write("text", text), {"training.subsample=0.04", "model.window=5"}));
  const auto windows =
      models::WindowGenerator(training.corpus(), training.config()).windows({0, 20'000}, 0).list;
  CHECK(windows.size() == Approx(20'000 * (0.2 + 0.04)).epsilon(0.04));
  for (int radius = 1; radius <= 5; ++radius) {
    const auto count = std::ranges::count_if(
        windows, [&](auto window) { return window.centre - window.first == radius; });
    CHECK(count == Approx(windows.size() / 5.0).epsilon(0.1));
  }
}

TEST_CASE("whole_line makes each item of a basket the context of all others") {
  const Scratch scratch;
  const Training training(
      on_file(scratch.write("text", numbered_words(30) + "\nx y\n"),
              {"model.whole_line=true", "training.subsample=0", "training.batch_size=8"}));
  CHECK(training.engine().facts().examples.value() == 30 * 29 + 2);
}

TEST_CASE(
    "in a long line, whole_line draws a bounded context from all over it, however it is cut") {
  const Scratch scratch;
  const Training training(
      on_file(scratch.write("text", "x y\n" + numbered_words(3000) + "\nx y z\n"),
              {"model.whole_line=true", "training.subsample=0", "vocabulary.min_count=1"}));
  const models::WindowGenerator generator(training.corpus(), training.config());
  const auto contexts = [&](nn::Index length) {
    std::vector<std::vector<nn::Id>> all;
    const models::Range whole{0, training.corpus().size()};
    for (nn::Index piece = 0; piece * length < whole.size(); ++piece) {
      const auto [tokens, list] = generator.windows(whole.piece(piece, length), 0);
      for (const auto [first, centre, last] : list)
        all.emplace_back(tokens.begin() + first, tokens.begin() + last);
    }
    return all;
  };
  const auto all = contexts(5000);
  CHECK(all == contexts(77));
  REQUIRE(all.size() == 3005);
  CHECK(all.back().size() == 3);
  std::set<nn::Id> centres;
  for (int i = 2; i < 3002; ++i) centres.insert(all[i][0]);
  CHECK(centres.size() == 3000);
  std::set<nn::Id> met;
  for (int i = 2; i < 102; ++i) {
    CHECK(all[i].size() == models::largest_line_context + 1);
    met.insert(all[i].begin(), all[i].end());
  }
  CHECK(met.size() > 1800);  // 3,200 even draws from 3,000 words give about 1,970.
}

TEST_CASE("every token of a long line is trained, with the same true loss at any thread count") {
  const Scratch scratch;
  const auto text = scratch.write("text", numbered_words(20'000));
  for (const std::string threads : {"1", "2", "7"}) {
    Training training(
        on_file(text, {"training.threads=" + threads, "vocabulary.min_count=1", "training.epochs=1",
                       "model.window=5", "model.shrink_windows=false", "training.subsample=0"}));
    Index pairs = 0;
    training.run([&] { return (pairs = training.progress().examples) > 0; });
    CHECK(pairs == 2 * (5 * 20'000 - 15));
    CHECK(nn::sum(nn::padding_mask(training.model().weight("output/embeddings"))).value().item() ==
          20'000);
    CHECK(training.progress().history["loss"][0] == Approx(6 * std::log(2)).epsilon(0.01));
  }
}

TEST_CASE("the defaults learn on twelve sentences, and move every word") {
  Training training(
      changed({}, {"corpus.path=" + source_file("configs/corpora/royal_family.txt").string()}),
      {.takes_snapshots = true});
  training.run();
  CHECK(training.task().words() == 27);
  CHECK(training.config().training.threads == 1);
  const auto& moments = training.snapshots().vectors;
  const auto lengths = [](const nn::Tensor& rows) { return nn::sum(nn::square(rows), 1); };
  CHECK(nn::sum(nn::greater(lengths(moments.back()), 100 * lengths(moments.front())))
            .value()
            .item() == 27);
}

TEST_CASE("the defaults do not learn a small text by heart", "[data]") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow");
  scratch.run("head -c 120000 " + data_file("data/tutorials/sherlock.txt").string() + " >text");
  Training training(changed({}, {"corpus.path=" + (scratch / "text").string(), "model.type=" + type,
                                 "training.validation_split=0.1"}));
  training.run();
  const double untrained = (1 + *training.config().model.negatives) * std::log(2);
  CHECK(training.progress().history["val_loss"].back() < 0.8 * untrained);
}

TEST_CASE("the default minimum count never drops a word that gensim would keep") {
  for (Index tokens = 1; tokens < 100'000'000'000; tokens *= 3) {
    const auto config = models::resolve({}, {tokens});
    CHECK(config.vocabulary.min_count <= 5);
    CHECK(config.training.epochs >= 3);
  }
}

TEST_CASE("one thread gives the same bytes for a seed") {
  const Scratch scratch;
  const auto config = on_file(scratch.write("text", topic_text(200)));
  CHECK(gap(trained_vectors(config), trained_vectors(config)) == 0);
  CHECK(gap(trained_vectors(config), trained_vectors(changed(config, {"training.seed=2"}))) > 0);
}

TEST_CASE(
    "a deterministic run gives the same weights, and so the same schedule, at any thread count") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "cbow");
  const auto config =
      on_file(scratch.write("text", topic_text(600, 300)),
              {"model.type=" + type, "training.deterministic=true", "training.lanes=16"});
  Training first(changed(config, {"training.threads=1"}));
  first.run();
  for (const std::string threads : {"2", "3", "16"}) {
    Training other(changed(config, {"training.threads=" + threads}));
    other.run();
    CHECK(same_weights(first.model(), other.model()));
    CHECK(first.progress().history.series == other.progress().history.series);
  }
}

TEST_CASE(
    "any number of workers gives one thread's geometry, on a small vocabulary and a skewed one") {
  const Scratch scratch;
  const std::string text =
      GENERATE(topic_text(8000, 2), topic_text(8000, 30, 8, 8), topic_text(8000, 200, 8, 8));
  const std::string lanes = GENERATE("8", "64", "1024");
  const std::string type = GENERATE("skip_gram", "cbow");
  const auto config = on_file(scratch.write("text", text),
                              {"model.type=" + type, "training.epochs=8", "training.subsample=0",
                               "training.validation_split=0.1"});
  Training alone(config);
  Training merged(changed(config, {"training.deterministic=true", "training.lanes=" + lanes}));
  alone.run();
  merged.run();
  INFO(type << " " << lanes);
  CHECK(topic_purity(merged) > 0.95);
  for (const int kind : {0, 1})
    CHECK(topic_cosines(merged)[kind] == Approx(topic_cosines(alone)[kind]).margin(0.1));
  CHECK(merged.progress().history["val_loss"].back() <
        1.05 * alone.progress().history["val_loss"].back());
}

TEST_CASE("a run that diverges stops at once, and names a rate to try") {
  const Scratch scratch;
  const Changes engine = GENERATE(Changes{}, Changes{"training.deterministic=true"},
                                  Changes{"model.output=softmax", "training.optimizer=sgd"});
  Training training(changed(on_file(scratch.write("text", topic_text(400)),
                                    {"training.learning_rate=1000", "training.epochs=1000"}),
                            engine));
  int steps = 0;
  CHECK_THROWS_WITH(training.run([&] { return ++steps > 0; }),
                    contains("diverged") && contains("try 0.0"));
  CHECK(steps < 50);
}
