// Round trips change nothing.
#include "tests/laws/laws.hpp"

namespace laws::round_trips {
namespace {

// Someone changes a vector, renames a word, adds one and perhaps removes one.
models::TrainedModel edit(const models::TrainedModel& model, nn::Random random) {
  const models::WordVectors& old = model.vectors;
  Words words(old.vocabulary().words().begin(), old.vocabulary().words().end());
  std::vector<Index> counts(old.vocabulary().counts().begin(), old.vocabulary().counts().end());
  std::vector<float> values(old.values().begin(), old.values().end());
  values[random.below(std::ssize(values))] += 1;
  words[random.below(old.size())] = "renamed";
  if (random.below(2) == 0) words.pop_back();
  words.emplace_back("<pad>");
  values.resize(words.size() * old.dimensions(), 0.5F);
  counts.resize(words.size());
  return model.edited(
      models::WordVectors::owning(models::Vocabulary(words, counts), values, old.dimensions()));
}

// Half of the runs extend an earlier model.
models::Config maybe_extending(const Case& one, const Scratch& scratch) {
  if (one.seed % 2 == 0) return one.config(scratch);
  save_model(one.start(scratch), scratch / "old");
  Case next = one.sequel();
  std::erase_if(next.settings, [&](const auto& setting) {
    return !setting.starts_with("training.") && !one.has_labels();
  });
  return next.config(scratch, {"training.start_from=" + (scratch / "old").string()}, "sequel");
}

}  // namespace

TEST_CASE("a model that is saved and loaded gives the same answers, edited or not",
          "[round_trips]") {
  check_law(60, [](const Case& one) {
    const Scratch scratch;
    const models::TrainedModel original = trained(one.config(scratch));
    for (const models::TrainedModel& model : {original, edit(original, nn::Random(one.seed))}) {
      save_model(model, scratch / "model");
      const models::TrainedModel loaded = models::load_model(scratch / "model");
      const Words queries = queries_for(one, model);
      expect_same(answers(model, queries), answers(loaded, queries));
      expect(file_bytes(loaded) == scratch.read("model"), "saving it again gives another file");
      expect(model.ngrams.has_value() == original.ngrams.has_value() &&
                 model.can_predict() == original.can_predict(),
             "an edit lost a part of the model");
    }
  });
}

TEST_CASE("a run that is stopped and resumed, or repeated from its config, ends the same",
          "[round_trips]") {
  check_law(60, [](const Case& one) {
    const Scratch scratch;
    const models::Config config = maybe_extending(one, scratch);
    const std::string whole = file_bytes(trained(config));

    models::Training stopped(config);
    expect(file_bytes(trained(models::Config::stored(stopped.config().to_json().dump()))) == whole,
           "its resolved config gives another model");
    if (stopped.run([&] { return stopped.share_done() < (one.seed % 4 < 2 ? 0.4 : 0.7); })) return;
    const nn::Safetensors checkpoint = stopped.checkpoint();
    models::Training resumed({}, {.resumed = models::resumed_run(checkpoint)});
    resumed.resume(checkpoint);
    resumed.run();
    expect(file_bytes(resumed.result()) == whole, "resuming gives another model");
  });
}

}  // namespace laws::round_trips
