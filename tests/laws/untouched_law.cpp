// What is not touched keeps its bytes.
#include "tests/laws/laws.hpp"

namespace laws::untouched {

TEST_CASE("extending a model keeps the words that are frozen, or that the new text lacks",
          "[untouched]") {
  check_law(100, [](const Case& one) {
    const Scratch scratch;
    nn::Random random(one.seed);
    models::TrainedModel old = one.start(scratch);
    const bool reads_outputs = one.has("model.vectors=output");
    if (random.below(3) == 0 && !reads_outputs) old = old.with_only(old.vectors);
    if (!old.network && random.below(2) == 0 && !one.has_items()) old.pipeline.reset();
    const std::string before = file_bytes(old);

    Case next = one.sequel();
    std::erase_if(next.settings,
                  [](const auto& setting) { return setting.starts_with("model.vectors"); });
    if (one.has("model.type=cbow") && !reads_outputs && random.below(2) == 0)
      next.settings.emplace_back("model.type=skip_gram");
    const bool is_frozen = random.below(2) == 0 && !reads_outputs;
    models::Training training(next.config(scratch, {fmt::format("training.freeze={}", is_frozen)}),
                              {.start = models::GivenStart{old}});
    training.run();
    const models::TrainedModel now = training.result();

    Index moved = 0;
    for (Index row = 0; row < old.vectors.size(); ++row) {
      const bool is_same = nn::bytes_of(old.vectors.row(row)) == nn::bytes_of(now.vectors.row(row));
      expect(is_same || (!is_frozen && training.corpus().counts()[row] > 0),
             "an untouched word has changed: {}", old.vectors.word(row));
      moved += is_same ? 0 : 1;
    }
    expect(is_frozen || moved > 0, "no old word has learned");
    expect(now.vectors.find("brook").has_value(), "a new word has no vector");
    expect(!old.ngrams || now.ngrams, "the n-grams were dropped");
    expect(file_bytes(old) == before, "the old model has changed");
  });
}

TEST_CASE("a model that was taken during a training stays as it was, and changes nothing",
          "[untouched]") {
  check_law(30, [](const Case& one) {
    const Scratch scratch;
    std::vector<std::pair<models::TrainedModel, std::string>> taken;
    const auto take = [&](models::Training& training) {
      taken.emplace_back(training.result(), file_bytes(training.result()));
    };
    models::Training training(one.config(scratch), {.on_epoch = take});
    training.run();
    for (const auto& [model, bytes] : taken)
      expect(file_bytes(model) == bytes, "an earlier epoch's model has changed");
    expect(file_bytes(training.result()) == file_bytes(trained(one.config(scratch))),
           "looking has changed the result");
  });
}

}  // namespace laws::untouched
