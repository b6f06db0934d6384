// fastText's own models, against the program itself.
#include "models/formats/load.hpp"
#include "nn/io/safetensors.hpp"
#include "tests/apps/runs.hpp"

using namespace testing;

TEST_CASE("a fastText model gives fastText's vectors, for unseen words and beyond ASCII") {
  const Scratch scratch;
  if (scratch.run("command -v fasttext").status != 0) skip("no fasttext");
  scratch.write("text", topic_text(100) + "päivää λόγος 猫です King päivää\n");
  // With fewer threads, fastText leaves most of its rows at zero.
  const std::string small =
      " -input text -dim 7 -minCount 1 -bucket 1001 -thread 11 -verbose 0 -epoch 2 ";
  const std::string lengths = GENERATE("", "-minn 1 -maxn 2");
  REQUIRE(
      scratch.run("fasttext skipgram -output m" + small + lengths + " && gzip -k m.bin").status ==
      0);
  scratch.write("words", "a1\npäivää\nλόγος\n猫です\n</s>\nKing\nking\npäivät\nΛόγοι\n犬\n😀x\n");
  scratch.run(
      "fasttext print-word-vectors m.bin <words >theirs.txt; vectors convert m.bin m.safetensors");
  const auto theirs = models::load_vectors(scratch / "theirs.txt");
  for (const std::string file : {"m.bin", "m.bin.gz", "m.safetensors"}) {
    CHECK_THAT(scratch.run("vectors convert " + file + " ours.txt --words words --overwrite").err,
               contains("king, päivät"));
    const auto ours = models::load_vectors(scratch / "ours.txt");
    REQUIRE(ours.values().size() == theirs.values().size());
    for (std::size_t i = 0; i < ours.values().size(); ++i)
      CHECK(ours.values()[i] == Approx(theirs.values()[i]).epsilon(1e-4).margin(1e-7));
  }
  const auto converted = nn::Safetensors::open(scratch / "m.safetensors");
  CHECK(scratch.read("m.bin").ends_with(converted.array("fasttext/output", "F32").bytes));

  check_refusal(scratch.run("head -c 9000 m.bin >cut.bin; vectors info cut.bin"), "cut short");
  scratch.run("sed -i 's/^/__label__x /' text; fasttext supervised -output s -wordNgrams 2" +
              small + "; fasttext quantize -output s -input text");
  check_refusal(scratch.run("vectors info s.bin"), "supervised");
  check_refusal(scratch.run("vectors info s.ftz"), "quantised");
}
