// No default loses an earlier result, and "Done" means that the run worked.
#include "tests/apps/runs.hpp"

using namespace testing;

namespace {

std::string run(const Scratch& scratch, const std::string& command) {
  const Outcome outcome = scratch.run(command);
  INFO(command << "\n" << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

}  // namespace

TEST_CASE("an earlier result moves, whole, to earlier/N") {
  const Scratch scratch;
  scratch.write("en/text.txt", topic_text(20));
  scratch.write("de/text.txt", topic_text(21));
  run(scratch, quick + "--corpus en/text.txt");
  const std::string first = listing(scratch, "out/text");
  CHECK_THAT(run(scratch, quick + "--corpus de/text.txt"),
             contains("moved to out/text/earlier/1/ (0.") && contains(" MB"));
  CHECK(listing(scratch, "out/text/earlier/1") == first);
  run(scratch, quick + "--corpus - --out out/text <en/text.txt");
  CHECK(run(scratch, "ls out/text/earlier") == "1\n2\n");
  CHECK(listing(scratch, "out/text/earlier/1") == first);
  run(scratch, "vectors similar out/text/earlier/2 a1");
}

TEST_CASE("only --overwrite, or a run that only repeats it, is simply replaced") {
  const Scratch scratch;
  scratch.write("text", topic_text(50));
  scratch.write("other", topic_text(51));
  run(scratch, quick + "--corpus text --out o");
  run(scratch, quick + "--corpus text --out o");
  run(scratch, quick + "--corpus other --out o --overwrite");
  CHECK_FALSE(exists(scratch / "o/earlier"));

  // The model that a run starts from stays, and so does one that was not made from scratch.
  const std::string start = listing(scratch, "o");
  run(scratch, quick + "--corpus other --out o --set training.start_from=o");
  CHECK(listing(scratch, "o/earlier/1") == start);
  run(scratch, "train --config o/run.json --out again");
  CHECK(scratch.read("o/vectors.txt") == scratch.read("again/vectors.txt"));
  run(scratch, quick + "--corpus other --out o");
  CHECK(exists(scratch / "o/earlier/2/run.json"));

  copy(source_file("tests/formats/1/fused_checkpoint.safetensors"),
       scratch / "o/checkpoint.safetensors");
  const std::string feed = " --out o <" + source_file("configs/corpora/royal_family.txt").string();
  run(scratch, "train --resume" + feed + "; " + quick + "--corpus -" + feed);
  CHECK(run(scratch, "ls o/earlier") == "1\n2\n3\n4\n");
}

TEST_CASE("however short a run was, one with other settings or stop words keeps it") {
  const Scratch scratch;
  scratch.write("text", topic_text(50));
  const std::string first = quick + "--corpus text --out o --set corpus.stop_words=stop ";
  run(scratch, "echo a1 >stop; " + first + "; echo a2 >stop; " + first);
  run(scratch, first + "training.seed=2");
  CHECK(run(scratch, "ls o/earlier") == "1\n2\n");
}

TEST_CASE("a corpus in which most words have no context is refused") {
  const Scratch scratch;
  const Outcome outcome = scratch.run("(echo two words; seq 500; seq 500) | train --corpus -");
  check_refusal(outcome, "500 of the 502 words never share a sentence");
  CHECK_THAT(outcome.err, contains("corpus.unit"));
}

TEST_CASE("words that no example trained are left out of every file, and counted") {
  const Scratch scratch;
  std::string tail;
  for (int i = 0; i < 10; ++i) tail += "tail1 tail2 tail3 tail1 tail2 tail3\n";
  scratch.write("text", "loner\n" + topic_text(200) + tail);
  const std::string model = GENERATE(
      "", "--set training.deterministic=true", "--set model.output=softmax",
      "--set training.batch_size=32 --set training.weight_decay=0.1", "--set model.type=bigram");
  INFO(model);
  const std::string command = quick + "--corpus text --set vocabulary.min_count=1 " + model;
  CHECK_THAT(run(scratch, command + " --set training.validation_split=0.1 --out o"),
             contains("4 words that no example trained"));
  const auto facts = nn::Json::parse(scratch.read("o/run.json"));
  CHECK(facts["vocabulary_size"] == 40);
  CHECK(facts["untrained_words"] == 4);
  CHECK(scratch.run("cd o; grep -l -e loner -e '\"tail1' -e '>tail1' -e '^tail1' vectors.* *.svg")
            .out.empty());
  CHECK(run(scratch, "vectors convert o -") == scratch.read("o/vectors.txt"));
  CHECK(nn::Model::load(scratch / "o/model.safetensors").inputs()[0]->shape.back() == 44);

  // Extended, each old word starts from its own row, and the others afresh.
  run(scratch,
      command + " --set training.start_from=o --set training.learning_rate=1e-12 --out more");
  if (model.find("bigram") != std::string::npos) return;
  CHECK(run(scratch, "vectors convert more - --to glove --limit 40") ==
        run(scratch, "vectors convert o - --to glove"));
}

TEST_CASE("a loss that is no number fails, and one that never fell is not called done") {
  const Scratch scratch;
  const Outcome tiny = scratch.run("echo a b | train --corpus -");
  check_refusal(tiny, "the loss is no number");
  CHECK_THAT(tiny.out, !contains("Done") && !contains("nan"));

  scratch.write("text", topic_text(300));
  CHECK_THAT(run(scratch, "train --corpus text"), contains("Done"));
  CHECK_THAT(
      run(scratch, quick + "--corpus text --set training.learning_rate=1e-3"),
      !contains("Done") && contains("never left its start") && contains("training.learning_rate"));
  CHECK_THAT(run(scratch,
                 "train --set model.dimensions=8 --set training.epochs=1 --set "
                 "model.output=softmax --set training.learning_rate=1 --corpus " +
                     source_file("apps/examples/topics.txt").string()),
             !contains("Done") && contains("rose") && contains("lower training.learning_rate"));
}

TEST_CASE("Done is said only once the results are in place") {
  const Scratch scratch;
  scratch.write("text", topic_text(300));
  // A file that turns up during the run makes the very last step fail.
  const Outcome outcome = scratch.run(
      "(until test -e o/checkpoint.safetensors; do sleep 0.001; done; echo mine >o/history.csv) & "
      "train --corpus text --out o --set training.checkpoint_seconds=0");
  check_refusal(outcome, "history.csv");
  CHECK_THAT(outcome.out, !contains("Done"));
}
