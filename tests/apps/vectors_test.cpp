#include "models/formats/model_file.hpp"
#include "tests/models/vectors/sample.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace {

// A folder that holds the vectors v.txt.
struct Folder : testing::Scratch {
  Folder() {
    write("v.txt",
          "7 3\nman 1 0 0\nwoman 0 1 0\nking 1 0 1\nqueen 0 1 1\nNew_York 0 0 -1\n"
          "well-known -1 0 0\nc 0 -1 0\n");
  }

  std::string output(const std::string& command) const {
    const auto outcome = run(command);
    CAPTURE(command, outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  }

  std::string failure(const std::string& command, int status = 1) const {
    const auto outcome = run(command);
    CAPTURE(command, outcome.err);
    REQUIRE(outcome.status == status);
    return outcome.err;
  }
};

}  // namespace

TEST_CASE_METHOD(Folder, "info names the format and size") {
  CHECK(output("vectors info v.txt") ==
        "format      word2vec text\nwords       7\ndimensions  3\n");
  CHECK(output("gzip < v.txt | vectors info - --json") ==
        "{\"format\":\"word2vec text\",\"words\":7,\"dimensions\":3}\n");
  CHECK_THAT(run("tail -n 7 v.txt v.txt -q | vectors info -").err, contains("left out 7"));
}

TEST_CASE_METHOD(Folder, "a sum of words can be typed in many ways") {
  for (const std::string query :
       {"similar v.txt 'king - man + woman'", "similar v.txt King - man + woman",
        "similar v.txt king-man+woman", "similar v.txt 'king -man +woman'",
        "similar v.txt 'king \u2212 man + woman'", "analogy v.txt man king woman",
        "analogy v.txt <<< $'man king woman\\r'"}) {
    CHECK(output("vectors " + query + " -n 1") == "king - man + woman\n  queen  0.9586\n");
  }
  CHECK_THAT(output("vectors similar v.txt 'New York - well-known'"),
             contains("New_York - well-known\n"));
  CHECK_THAT(failure("vectors similar v.txt 'king +'"), contains("lacks a word"));
}

TEST_CASE_METHOD(Folder, "an unknown word is never taken for another") {
  CHECK_THAT(failure("vectors similar v.txt quen"), contains("nearest spellings are queen"));
  CHECK_THAT(failure("vectors similarity v.txt man c++"), contains("unknown word \"c++\""));
  CHECK_THAT(failure("vectors similar v.txt king-man"), contains("unknown word"));
}

TEST_CASE_METHOD(Folder, "query words pass through the model's tokenizer") {
  const auto vectors = testing::vectors_of({"dont", "go"}, {1, 0, 1, 1});
  nn::Safetensors model = to_model_file(vectors);
  model.metadata["tokenizer"] = R"({"delete_characters": "'"})";
  nn::OutputFile file(*this / "model.safetensors");
  model.write(file);
  file.commit();
  CHECK(output("vectors convert . copy.safetensors >&2 && vectors similar copy.safetensors "
               "\"Don't!\"") == "dont\n  go  0.7071\n");
}

TEST_CASE_METHOD(Folder, "similarity compares sentences, and tells what it left out") {
  const auto outcome = run("vectors similarity v.txt 'The man, the woman.' man");
  CHECK(outcome.out.starts_with("man woman  man  "));
  CHECK(outcome.out == output("vectors similarity v.txt 'man woman' man"));
  CHECK_THAT(outcome.err, contains("unknown words The, the"));
  CHECK_THAT(output("vectors odd-one-out v.txt king c queen"), contains("c is the odd one out"));
}

TEST_CASE_METHOD(Folder, "a failed query on standard input does not end the rest") {
  const auto outcome = run(R"(printf 'nobody\n\nman\n' | vectors similar v.txt -n 1 --json)");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains(R"({"query":"nobody","error":)"));
  CHECK_THAT(outcome.out, contains(R"("neighbours":[{"word":"king","similarity":0.70710677}])"));
}

TEST_CASE_METHOD(Folder, "coverage stands beside every score") {
  write("a", ": royal\nman king woman queen\n: other\na b c d\n");
  write("p", "man king 5\nman woman 1\nman boy 9\n");
  CHECK(output("vectors evaluate v.txt --analogies a --pairs p") ==
        "a      correct  answered  accuracy  questions  coverage\n"
        "royal        1         1   100.00%          1   100.00%\n"
        "other        0         0       n/a          1     0.00%\n"
        "total        1         1   100.00%          2    50.00%\n"
        "Unknown words in a include a, b, d\n\n"
        "word pairs  spearman  pearson  answered  pairs  coverage\n"
        "p             1.0000   1.0000         2      3    66.67%\n"
        "Unknown words in p include boy\n");
}

TEST_CASE_METHOD(Folder, "convert picks the format by extension or --to") {
  output(
      "vectors convert v.txt a.bin && vectors convert a.bin b --to glove --limit 2 && "
      "vectors convert b c.tsv && vectors convert b d --to projector");
  CHECK(read("b") == "man 1.0 0.0 0.0\nwoman 0.0 1.0 0.0\n");
  CHECK(output("vectors convert b /dev/stdout --to glove | cat") == read("b"));
  CHECK(read("c_metadata.tsv") == "man\nwoman\n");
  CHECK(read("d/vectors.tsv") == "1.0\t0.0\t0.0\n0.0\t1.0\t0.0\n");
}

TEST_CASE_METHOD(Folder, "a failed write loses nothing") {
  const auto before = read("v.txt");
  write("spaced", "new york 1 2\n");
  CHECK_THAT(failure("vectors convert spaced v.txt --overwrite"), contains("\"new york\""));
  CHECK_THAT(failure("vectors convert v.txt ./v.txt --limit 1"), contains("is an input"));
  CHECK_THAT(failure("vectors plot v.txt --out v.txt"), contains("is an input"));
  CHECK_THAT(failure("ln -s v.txt v.svg; ulimit -f 1; vectors plot spaced --out v.svg --overwrite"),
             contains("too large"));
  CHECK_THAT(failure("vectors info v.txt > /dev/full"), contains("standard output"));
  CHECK(read("v.txt") == before);
  CHECK(output("ls -A") == "spaced\nv.svg\nv.txt\n");
}

TEST_CASE_METHOD(Folder, "a file that exists is replaced only under --overwrite") {
  for (const std::string command :
       {"convert v.txt corpus --to text", "align v.txt v.txt --to text --out corpus",
        "plot v.txt --out corpus"}) {
    write("corpus", "my text");
    CHECK_THAT(failure("vectors " + command), contains("corpus exists; add --overwrite"));
    CHECK(read("corpus") == "my text");
    output("vectors " + command + " --overwrite");
    CHECK(read("corpus") != "my text");
  }
  output("vectors plot v.txt king --out corpus");  // An earlier plot.
  write("p_metadata.tsv", "mine");
  CHECK_THAT(failure("vectors convert v.txt p.tsv"), contains("p_metadata.tsv exists"));
}

TEST_CASE_METHOD(Folder, "standard output gets the vectors alone, and a log is added to") {
  const std::string vectors = output("vectors convert v.txt - --limit 1 --json");
  CHECK(vectors == "1 3\nman 1.0 0.0 0.0\n");
  CHECK(output("echo before >log; vectors convert v.txt /dev/stdout --limit 1 >>log; cat log") ==
        "before\n" + vectors);
  CHECK_THAT(output("vectors align v.txt v.txt --out - | vectors info -"),
             contains("words       7"));
}

TEST_CASE_METHOD(Folder, "copying over an open model changes no answer") {
  write("other.txt", "man 0 1 0\nwoman 1 0 0\n");
  output("vectors convert v.txt a.safetensors; vectors convert other.txt b.safetensors");
  const std::string answer = output("vectors similar a.safetensors man --json");
  output(
      "(echo man; until test -s answers; do sleep 0.01; done; cp b.safetensors a.safetensors; echo "
      "man; : >a.safetensors; echo man) | "
      "vectors similar a.safetensors --json >answers");
  CHECK(read("answers") == answer + answer + answer);
  CHECK_THAT(failure("vectors similar v.txt </dev/zero"), contains("longer than"));
}

TEST_CASE_METHOD(Folder, "plot and align write their files") {
  output("vectors plot v.txt man --neighbours 1 --out p.svg");
  CHECK_THAT(read("p.svg"), contains(">king<") && !contains(">queen<"));
  write("it", "uomo 0 2 0\ndonna 0 0 2\nre 2 2 0\n");
  write("dictionary", "man uomo\nwoman donna\nking re\nqueen regina\n");
  CHECK_THAT(output("vectors align v.txt it --dictionary dictionary --out turned.bin"),
             contains("aligned on 3 words, with a mean similarity of 1.0000"));
  CHECK_THAT(output("vectors info turned.bin"), contains("words       7"));
}

TEST_CASE_METHOD(Folder, "a wrong command line exits with 2") {
  for (const std::string arguments :
       {"", "nonsense", "info", "analogy v.txt man king", "similar v.txt man -n 0",
        "similar v.txt man -n 1.5", "evaluate v.txt", "convert v.txt out.xyz", "plot v.txt"}) {
    CHECK_THAT(failure("vectors " + arguments, 2), contains("--help"));
  }
  CHECK_THAT(output("vectors similar --help"), contains("vectors similar out/books"));
}

TEST_CASE_METHOD(Folder, "words cannot act on the terminal") {
  write("e", "a 1\n\x1b[2J\u009b\xff 1\n");
  CHECK_THAT(output("vectors similar e a"), contains(R"(\x1b[2J\u009b\xff)"));
  CHECK_THAT(output("vectors similar e a --json"), contains(R"(\u001b[2J\u009b\ufffd)"));
  CHECK_THAT(failure("vectors similar e b"), contains(R"(\x1b[2J)"));
}
