// A run as a library: records from a loop, cancelling, and several at once.
#include "models/run/run.hpp"

#include <sstream>
#include <thread>

#include "models/formats/load.hpp"
#include "tests/models/runs.hpp"

using namespace testing;
using models::Training;

namespace {

models::TrainingOptions records_of(const std::string& text) {
  return {.records = [text](const models::AddRecord& add) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      add({std::istream_iterator<std::string>(words), {}});
    }
  }};
}

}  // namespace

TEST_CASE("records from a loop give what the same text gives from a file") {
  const Scratch scratch;
  const std::string text = "\n" + topic_text(100) + "\n\n" + topic_text(5);
  const Changes changes{R"(corpus.stop_words=["a1"])", "corpus.phrases.threshold=0.5"};
  Training from_file(on_file(scratch.write("text", text), changes));
  Training from_loop(on_file("", changes), records_of(text));
  from_file.run();
  from_loop.run();
  CHECK(from_loop.corpus().tokens().joined > 0);
  CHECK(from_loop.corpus().records() == 108);
  CHECK(same_weights(from_file.model(), from_loop.model()));
  CHECK_THROWS_WITH(Training(on_file("text"), records_of(text)), contains("given twice"));
  CHECK_THROWS_WITH(Training({}, records_of("\n")), contains("the corpus gives no tokens"));
}

TEST_CASE("a whole run needs no front end") {
  const Scratch scratch;
  const models::RunRequest request{.settings = {"training.epochs=3"}, .out = scratch / "o"};
  {
    models::Run run(request, records_of(topic_text(100)));
    CHECK_FALSE(run.train([] { return false; }));
    CHECK_THROWS_WITH(run.publish(), contains("until it has finished"));
  }
  models::Run run({.out = scratch / "o", .resume = true}, records_of(topic_text(100)));
  CHECK(run.start() == models::Run::Start::from_checkpoint);
  REQUIRE(run.train());
  CHECK(run.publish().names.back() == "run.json");
  CHECK(std::ranges::equal(models::load_vectors(scratch / "o").values(),
                           run.training().vectors().values()));
}

TEST_CASE("reading and set-up can be cancelled at every question") {
  const Scratch scratch;
  const std::string type = GENERATE("skip_gram", "glove");
  const auto config = on_file(
      scratch.write("text", topic_text(50'000)),
      {"model.type=" + type, "training.start_from=" + scratch.write("v", "a1 1 2\n").string(),
       "model.dimensions=2"});
  int questions = 0;
  const Training whole(config, {.on_setup = [&](nn::Index) { return ++questions > 0; }});
  REQUIRE(questions > 10);
  for (const int last : {1, 3, questions / 2, questions}) {
    int asked = 0;
    CHECK_THROWS_AS(Training(config, {.on_setup = [&](nn::Index) { return ++asked < last; }}),
                    models::Cancelled);
    CHECK(asked == last);
  }
}

TEST_CASE("two runs go on in one process, each with its own threads") {
  const Scratch scratch;
  const auto config =
      on_file(scratch.write("text", topic_text(300)), {"training.deterministic=true"});
  const int threads_before = nn::threads();
  std::array<nn::Tensor, 2> vectors;
  std::array<int, 2> threads{};
  const auto train = [&](int which) {
    Training training(changed(config, {"training.threads=" + std::to_string(3 + which)}));
    training.run([&] { return (threads[which] = nn::threads()) > 0; });
    vectors[which] = training.vectors();
  };
  std::thread other(train, 1);
  train(0);
  other.join();
  CHECK(threads == std::array{3, 4});
  CHECK(nn::threads() == threads_before);
  CHECK(gap(vectors[0], vectors[1]) == 0);
}
