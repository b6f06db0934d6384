// Runs that would take too long, or too much memory.
#include "tests/apps/runs.hpp"

using namespace testing;

TEST_CASE("a softmax that would take hours says so first") {
  const Scratch scratch;
  scratch.write("text", topic_text(2000, 500));
  const Outcome outcome = scratch.run(
      "train --corpus text --set model.output=softmax --set training.epochs=100000 --set "
      "training.threads=2 >said &"
      "until grep -q Settings said || ! kill -0 $!; do sleep 0.05; done; kill -9 $!; cat said");
  CHECK_THAT(outcome.out, contains("hours") && contains("model.output"));
}

TEST_CASE("past the limits, the refusal is quick and takes little memory") {
  const Scratch scratch;
  scratch.write("text", topic_text(3000, 5000));
  scratch.write("deep.json", std::string(100'000, '['));
  scratch.write("huge.txt", "2000000000 60000\nword 1\n");
  std::string layers = R"({"type":"Flatten"})";
  for (int i = 0; i < 7; ++i) layers += "," + layers;
  // Sanitizers reserve more address space than any such limit allows.
  const bool can_limit = scratch.run("ulimit -v 2000000; train --version").status == 0;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--config <(yes)", "too large"},
      {"--config /dev/zero", "zero bytes"},
      {"--corpus /dev/zero", "zero bytes"},
      {"--corpus /dev/zero --set corpus.encoding=utf-16le", "zero bytes"},
      {"--set corpus.stop_words=/dev/zero", "zero bytes"},
      {"--set training.start_from=/dev/zero", "zero bytes"},
      {"--config deep.json", "nested more than 32"},
      {"--set model.dimensions=1000000000", "at most 65536"},
      {"--set model.window=1000000000", "at most 10000"},
      {"--set model.negatives=1000000000", "at most 1000"},
      {"--set training.threads=1000000", "at most 1024"},
      {"--set 'model.layers=[" + layers + "]'", "1 to 100 layers"},
      {"--set training.start_from=huge.txt", "huge.txt"},
      {R"(--set 'model.layers=[{"type":"Dense","units":2000000000}]')", "GiB"},
      {can_limit ? "--set model.dimensions=65536" : "--set model.dimensions=65537",
       "model.dimensions"},
  };
  for (const auto& [arguments, cause] : cases) {
    INFO(arguments);
    check_refusal(scratch.run((can_limit ? "ulimit -v 2000000; " : "") +
                              ("timeout 60 train --corpus text " + arguments)),
                  cause);
  }
}

TEST_CASE("a record cannot grow without bound") {
  const Scratch scratch;
  check_refusal(
      scratch.run(
          R"((echo -n '{"a": "'; yes | tr '\n' ' ') | train --corpus - --set corpus.format=jsonl)"),
      "line 1 is longer than 256 MiB");
  check_refusal(
      scratch.run(
          R"((echo a,b; seq -f %g,x 300; echo '1,"'; yes $(seq 999)) | train --corpus - --set corpus.column=b)"),
      "over 256 MiB from line 302");
}

TEST_CASE("every size that the memory refusal suggests does fit") {
  const Scratch scratch;
  const std::string limit = "ulimit -v 500000; ";
  if (scratch.run(limit + "train --version").status != 0) return;  // Sanitizers reserve far more.
  scratch.write("text", topic_text(1500, 1000, 20));
  const std::string model = GENERATE(
      "--set model.dimensions=20000",
      "--set model.dimensions=20000 --set training.deterministic=true --set training.threads=8",
      "--set model.dimensions=3000 --set training.batch_size=64",
      "--set model.type=glove --set model.dimensions=3000");
  const std::string command = limit +
                              "train --corpus text --set training.epochs=1 --set "
                              "training.subsample=1e-5 --overwrite --set training.threads=2 ";
  const std::string whole =
      model.find("glove") == std::string::npos
          ? command + model
          : command + "--set training.subsample=null --set model.window=1 " + model;
  const Outcome refusal = scratch.run(whole);
  check_refusal(refusal, ": set ");
  std::istringstream advice(refusal.err.substr(refusal.err.find(": set ") + 2));
  for (std::string lead, key, to, value; advice >> lead >> key >> to >> value;) {
    const Outcome outcome =
        scratch.run(fmt::format("{} --set {}={}", whole, key, std::stoi(value)));
    INFO(refusal.err << key << ": " << outcome.err);
    CHECK(outcome.status == 0);
  }
}

TEST_CASE("GloVe's pairs count towards the memory") {
  const Scratch scratch;
  const std::string limit = "ulimit -v 300000; ";
  if (scratch.run(limit + "train --version").status != 0) return;
  scratch.write("text", topic_text(2000, 5000, 400));
  check_refusal(scratch.run(limit + "train --corpus text --set model.type=glove --set "
                                    "model.dimensions=2 --set training.threads=1"),
                "different pairs");
}
