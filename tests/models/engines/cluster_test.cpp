// Several processes, played by threads.
#include <barrier>
#include <thread>

#include "tests/models/runs.hpp"

using namespace testing;
using models::Training;

namespace {

// Calls `work` with each rank's training, side by side.
void on_ranks(int size, const models::Config& config,
              const std::function<void(int, Training&)>& work,
              std::chrono::milliseconds delay = {}) {
  std::barrier meeting(size);
  std::vector<std::vector<std::string_view>> posted(size);
  std::vector<std::thread> ranks;
  ranks.reserve(size);
  for (int rank = 0; rank < size; ++rank) {
    const auto exchange = [&, rank](const std::vector<std::string_view>& to,
                                    std::vector<std::string>& from) {
      std::this_thread::sleep_for(delay);
      posted[rank] = to;
      meeting.arrive_and_wait();
      from.resize(size);
      for (int other = 0; other < size; ++other) from[other] = posted[other][rank];
      meeting.arrive_and_wait();
    };
    ranks.emplace_back([&, rank, exchange] {
      Training training(config, {.cluster = {.rank = rank, .size = size, .exchange = exchange}});
      work(rank, training);
    });
  }
  for (std::thread& rank : ranks) rank.join();
}

}  // namespace

TEST_CASE("all ranks end with the same vectors, as good as one process's") {
  const Scratch scratch;
  const int size = GENERATE(2, 8);
  const Changes model =
      GENERATE(Changes{"model.type=skip_gram"}, Changes{"model.type=cbow", "training.lanes=3"},
               Changes{"model.type=cbow", "training.deterministic=false", "training.threads=2"},
               Changes{"model.type=skip_gram", "model.output=hierarchical_softmax"});
  const auto config =
      changed(on_file(scratch.write("text", topic_text(6000, 40, 8, 3)),
                      {"training.epochs=6", "training.subsample=0", "training.validation_split=0.1",
                       "training.threads=1", "training.deterministic=true"}),
              model);
  Training alone(changed(config, {"training.deterministic=true", "training.lanes=1"}));
  alone.run();
  std::vector<nn::Tensor> vectors(size);
  double purity = 0;
  double loss = 0;
  on_ranks(size, config, [&](int rank, Training& training) {
    training.run();
    vectors[rank] = training.vectors();
    if (rank > 0) return;
    purity = topic_purity(training);
    loss = training.progress().history["val_loss"].back();
  });
  INFO(size << " " << nn::join(model));
  for (const nn::Tensor& own : vectors) CHECK(gap(own, vectors[0]) == 0);
  CHECK(purity > 0.95);
  CHECK(loss == Approx(alone.progress().history["val_loss"].back()).epsilon(0.02));
}

TEST_CASE("a cluster that stops between two merges of all rows goes on to the same bytes") {
  const Scratch scratch;
  const auto config =
      on_file(scratch.write("text", topic_text(3000, 500, 8, 4)),
              {"training.epochs=2", "training.deterministic=true", "training.lanes=2"});
  std::array<nn::Tensor, 2> results;
  for (const int stop_at : {0, 21}) {
    on_ranks(2, config, [&](int rank, Training& training) {
      int steps = 0;
      if (!training.run([&] { return rank == 0 || ++steps != stop_at; })) {
        training.resume(training.checkpoint());
        training.run();
      }
      if (rank == 0) results[stop_at == 0 ? 0 : 1] = training.vectors();
    });
  }
  CHECK(gap(results[0], results[1]) == 0);
}

TEST_CASE(
    "over a slow network a cluster merges less often, unless it must be deterministic, and says "
    "that it does not pay") {
  const Scratch scratch;
  const std::string is_deterministic = GENERATE("false", "true");
  const auto config = on_file(scratch.write("text", topic_text(6000)),
                              {"training.epochs=1", "training.deterministic=" + is_deterministic});
  std::array<double, 2> stretches{};
  std::array<nn::Tensor, 2> vectors;
  std::string advice;
  on_ranks(
      2, config,
      [&](int rank, Training& training) {
        training.run();
        stretches[rank] = training.engine().statistics().at("merge_stretch");
        vectors[rank] = training.vectors();
        if (rank == 0) advice = training.engine().advice();
      },
      std::chrono::milliseconds(2));
  CHECK((stretches[0] > 1) == (is_deterministic == "false"));
  CHECK(stretches[1] == stretches[0]);
  CHECK(gap(vectors[0], vectors[1]) == 0);
  CHECK_THAT(advice, contains("does not pay"));
}
