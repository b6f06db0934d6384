// From a labelled file to labels and scores, by the commands.
#include "nn/io/fields.hpp"
#include "tests/apps/runs.hpp"

using namespace testing;

namespace {

const std::string clean =
    "label,text\ngood,a fine film\nbad,a dull film\ngood,fine acting\nbad,dull acting\nbad,so "
    "dull\n";

nn::Json json_of(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return nn::Json::parse(outcome.out);
}

}  // namespace

TEST_CASE("every form of a labelled file gives the same classifier") {
  const Scratch scratch;
  const auto answers = [&](const std::string& name, const std::string& text,
                           const std::string& settings) {
    scratch.write(name, text);
    const Outcome run = scratch.run("train --out o --overwrite --corpus " + name +
                                    " --set model.type=classifier " + settings);
    INFO(name << run.err);
    CHECK(json_of(scratch.run("vectors evaluate o --json --corpus " + name))["accuracy"] == 1);
    return json_of(scratch.run("vectors predict o --json 'Fine acting'"));
  };
  const nn::Json usual = answers("clean.csv", clean, "");
  CHECK(usual["predictions"][0]["label"] == "good");
  CHECK(answers(
            "lines.txt",
            "__label__bad so dull\r\n\r\n__label__good\ta fine film\r\na dull film __label__bad\r\n"
            "no label\r\n__label__good fine acting\r\n__label__bad dull acting",
            "") == usual);
  CHECK(answers("excel.txt",
                "\xef\xbb\xbfid;Review;Mood\n1;a fine film; good\n2;a dull film;bad "
                "\n3;\"fine\nacting\";good\n"
                "4;dull acting;bad\n5;so dull;bad\n6;fine fine;\n",
                "corpus.column=review corpus.label=mood") == usual);
  CHECK(json_of(scratch.run("vectors info o --json"))["run"]["unlabelled_rows"] == 1);
  CHECK(answers("bare.tsv",
                "good\ta fine film\nbad\ta dull film\ngood\tfine acting\nbad\tdull acting\nbad\tso "
                "dull\n",
                "corpus.column=2 corpus.label=1") == usual);
  CHECK(json_of(scratch.run("vectors evaluate o --json --corpus clean.csv"))["texts"] == 5);
  CHECK(answers("table.txt", clean, "") == usual);
  CHECK(answers("records.jsonl", R"({"text": "a fine film", "y": ["good"]}
{"text": "a dull film", "y": "bad"}
{"text": ["fine", "acting"], "y": "good"}
{"text": "dull acting", "y": "bad"}
{"text": "so dull", "y": "bad"}
{"text": "fine", "y": null}
)",
                "corpus.label=y") == usual);
}

TEST_CASE("labels that are no classes are refused") {
  const Scratch scratch;
  const auto refused = [&](const std::string& name, const std::string& text,
                           const std::string& cause) {
    scratch.write(name, text);
    check_refusal(scratch.run("train --set model.type=classifier --corpus " + name), cause);
  };
  refused("a.csv", "label,text\nx,a b\nx,b c\n", "every row has the label \"x\"");
  refused("a.csv", "label,text\n1,a b\n2,b c\n3,c d\n", "a label of their own");
  refused("a.csv", clean + "good|bad,a film\n", "several labels");
  refused("a.csv", clean + "\"['good', 'odd']\",a film\n", "several labels");
  refused("a.txt", "__label__a x\n__label__a __label__b y\n", "line 2 has several labels");
  refused("a.jsonl", R"({"text": "a", "label": ["x", "y"]})", "several labels");
  refused("a.txt", "plain text\n", "no text has a label");
  refused("a.csv", "kind,text\nx,a\n", "set corpus.label to one of");
  scratch.write("a.csv", clean + "Good,fine\n");
  CHECK_THAT(scratch.run("train --corpus a.csv --set corpus.label=label").out,
             contains(R"("good" and "Good" are spelt differently)"));
  check_refusal(
      scratch.run(
          R"(train --corpus a.csv --set corpus.label=label 'model.layers=[{"type": "Embedding", "output_dim": 4},
    {"type": "Conv1D", "filters": 4, "kernel_size": 5, "padding": "valid"}]')"),
      "would not see a short text");
  check_refusal(scratch.run("train --corpus a.csv --set model.type=cbow corpus.label=label"),
                "corpus.label has no effect");
}

TEST_CASE("a file's labels have a row for each record, and its scores can be counted by hand") {
  const Scratch scratch;
  scratch.write("a.csv", clean + "\"=1, or so\",odd thing\n\"=1, or so\",odd\n");
  scratch.run("train --corpus a.csv --set corpus.label=label corpus.column=text");
  scratch.write("lines.txt", "fine\n\nzzz\nodd\n");
  const std::string table = scratch.run("vectors predict out/a --corpus lines.txt").out;
  CHECK_THAT(
      table,
      contains("record,label,probability,known_words,p_bad,\"p_=1, or so\",p_good\n1,good,") &&
          contains("\n2,bad,0.428571,0,0.428571,0.285714,0.285714\n3,bad,0.428571,0,") &&
          contains("\n4,\"'=1, or so\","));
  check_refusal(scratch.run("vectors predict out/a --corpus lines.txt --out lines.txt --overwrite"),
                "is an input");

  scratch.write("test.csv",
                "text,label\nfine,good\nfine,good\ndull,good\ndull,bad\ndull,new\ndull,\n");
  const nn::Json score = json_of(scratch.run("vectors evaluate out/a --corpus test.csv --json"));
  CHECK(score["accuracy"].get<double>() == Approx(0.6));
  CHECK(score["macro_f1"].get<double>() == Approx((0.8 + 0.5 + 0) / 3));
  CHECK(score["commonest"]["accuracy"].get<double>() == Approx(0.2));
  CHECK(score["confusions"].size() == 2);
  CHECK(score["unknown_labels"][0] == "new");
  CHECK(score["unlabelled_rows"] == 1);
  scratch.write("other.csv", "text,label\nfine,1\n");
  check_refusal(scratch.run("vectors evaluate out/a --corpus other.csv"),
                "the texts have the labels 1");
}

TEST_CASE("--explain follows a text to its label, and changes nothing") {
  const Scratch scratch;
  scratch.write("a.csv", clean);
  const std::string command = "train --corpus a.csv --set model.type=classifier --out ";
  scratch.run(command + "plain");
  CHECK_THAT(scratch.run(command + "shown --example 'acting -> good'").out,
             contains(R"(We follow "fine acting" -> "good")") &&
                 contains("loss = -ln(0.5) = 0.6931") && contains("  good  fine"));
  check_same_result(scratch, "plain", "shown");
}

TEST_CASE("the defaults are as accurate as TF-IDF with a linear SVM", "[data]") {
  const Scratch scratch;
  for (const auto& [name, svm] : {std::pair{"r8", 0.976}, {"polarity", 0.770}}) {
    const auto file = [&, set = name](const char* part) {
      return data_file(fmt::format("data/labelled/{}_{}.csv.gz", set, part)).string();
    };
    scratch.run("train --out o --overwrite --set model.type=classifier --corpus " + file("train"));
    CHECK(json_of(scratch.run("vectors evaluate o --json --corpus " + file("test")))["accuracy"] >
          svm - 0.005);
  }
}
