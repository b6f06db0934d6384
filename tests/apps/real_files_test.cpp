// Files as people really have them. tests/cases/ holds small stand-ins, made for this project.
#include "models/formats/load.hpp"
#include "nn/io/safetensors.hpp"
#include "tests/apps/runs.hpp"
#include "tests/models/text/read.hpp"

using namespace testing;

namespace {

nn::Path given(const std::string& name) { return source_file("tests/cases/" + name); }

std::string text_in(const std::string& name, const std::string& keys = {}) {
  return text_of(read_corpus(given("text/" + name), keys));
}

std::string words_of(const nn::Path& path) {
  const auto vectors = models::load_vectors(path);
  return nn::join(
      {vectors.vocabulary().words().begin(), vectors.vocabulary().words().begin() + vectors.size()},
      "|");
}

std::string out(const Scratch& scratch, const std::string& command) {
  const Outcome outcome = scratch.run("cases='" + given("").string() + "'\n" + command);
  INFO(command << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

std::string floats(std::vector<float> values) {
  return std::string(nn::bytes_of(std::span(values)));
}

}  // namespace

TEST_CASE("JSON is read as people save it") {
  CHECK_THAT(text_in("wiki_json"), contains("le café est chaud le thé") && contains("выдра"));
  CHECK(text_in("wiki_json", R"("column": "title")") == "café\nрека\notter\n");
  CHECK(read_corpus(given("text/array.json")).records() == 6);
  CHECK(text_in("from_python.jsonl") == "the otter swims\nthe heron stands\nthe beaver builds\n");
  CHECK(sentences(R"(["One text, here", "two"])", "", "a.json") == "one text here\ntwo\n");
  CHECK(sentences("[\"Oat Milk\", \"A/1\", 7]\n[\"<b>\"]\n", "", "a.jsonl") ==
        "oat_milk a/1 7\n<b>\n");
  CHECK_THROWS_WITH(sentences(R"([{"text": "a"}, {"text": "b"})", "", "a.json"),
                    contains("cut short"));
  CHECK(sentences("{braces} are text\n") == "braces are text\n");
}

TEST_CASE("a table is read the same way in every row") {
  CHECK(read_corpus(given("text/no_header.csv"), R"("column": 3)").records() == 6);
  CHECK(sentences("3,100,a b\n0,101,c\n", R"("column": 3)", "a.csv") == "a b\nc\n");
  CHECK(sentences(",0,1\n0,a b,c\n", R"("column": 1)", "a.csv") == "c\n");
  CHECK_THROWS_WITH(sentences("id,body\n1,a b\n2,Text\n3,c\n", R"("column": "text")", "a.csv"),
                    contains("has no column"));
  CHECK(read_corpus(given("text/quotes.tsv"), R"("column": "text")").records() == 5);
  for (const int before : {0, 30'000}) {
    CHECK(sentences("id\ttext\n" + repeat("0\tpadding row\n", before) +
                        "1\t\"a\n2\t\"b\" c\n3\t\"d\ne\"\n4\tf\"\n",
                    R"("column": "text")", "a.tsv")
              .ends_with("a\nb c\nd e\nf\n"));
  }
}

TEST_CASE("a folder survives a picture, a README and a bad byte, and says so") {
  const Scratch scratch;
  CHECK_THAT(out(scratch, quick + "--corpus $cases/text/notes --out n"),
             contains("Skipped") && contains("map.png"));
  CHECK_THROWS_WITH(text_in("notes/map.png"), contains("is not text"));
  CHECK_THROWS_WITH(text_in("mixed_encodings"), contains("b.txt") && contains("corpus.encoding") &&
                                                    contains("corpus.invalid_bytes") &&
                                                    contains("every file"));
  out(scratch, quick +
                   "--corpus $cases/text/mixed_encodings --out m --set "
                   "corpus.invalid_bytes=replace training.subsample=0");
  CHECK(nn::Json::parse(scratch.read("m/run.json"))["replaced_bytes"] == 2);
  CHECK_THAT(words_of(scratch / "m"), contains("crème") && contains("costs"));

  out(scratch, "mkdir data; cp $cases/text/wiki_json data; echo '# About, this' >data/README.md");
  CHECK(read_corpus(scratch / "data", R"("column": "text")").records() == 3);
}

TEST_CASE("queries, copies and extensions of a model use its whole pipeline") {
  const Scratch scratch;
  scratch.write("stop", "of");
  scratch.write(
      "text",
      repeat("Buenos Aires has a port\nthe port of Buenos Aires\na C++ port\nthe C# has\n", 30) +
          "rare port\n");
  out(scratch, quick +
                   "--corpus text --out o --set corpus.phrases.threshold=0.25 "
                   "corpus.phrases.min_count=35 corpus.stop_words=stop "
                   "vocabulary.min_count=2 training.subsample=0 corpus.phrases.score=npmi && rm "
                   "stop && vectors convert o copy.safetensors");
  for (const std::string model : {"o", "copy.safetensors"}) {
    CHECK(
        out(scratch, "vectors similarity " + model + " 'Buenos Aires port' 'buenos_aires port'") ==
        "buenos_aires port  buenos_aires port  1.0000\n");
    CHECK(out(scratch, "printf 'Port of Buenos Aires\\n\\nrare C++' | vectors tokenize " + model) ==
          "port buenos_aires\n\nc++\n");
  }
  CHECK(out(scratch, "echo rare | vectors tokenize o --all") == "rare\n");
  CHECK_THAT(out(scratch, "vectors similar o 'C++ - C#'"), contains("c++ - c#\n"));
  out(scratch, "echo 'a ship of Buenos Aires has the port' | " + quick +
                   "--corpus - --out more --set training.start_from=o training.subsample=0");
  CHECK_THAT(words_of(scratch / "more") + "|",
             contains("ship|") && !contains("buenos|") && !contains("of|"));
}

TEST_CASE("a vector's word ends where its writer ended it") {
  CHECK(words_of(given("vectors/spaced_key.bin")) == "sea otter|river|heron");
  CHECK(words_of(given("vectors/entities.txt")) == "otter|ENTITY/Grey Heron|ENTITY/Web 2.0|river");
  CHECK(models::load_model(given("vectors/empty_key.txt")).origin.skipped_rows == 1);
  for (const char* name : {"named.tsv", "pandas.csv", "nlpl.zip"})
    CHECK(words_of(given("vectors/") / name) == "otter|heron|river|bread|flour|baker");
  CHECK_THROWS_WITH(words_of(given("vectors/sizes.zip")),
                    contains("toy.5d.txt") && contains("unzip -p"));

  const Scratch scratch;
  CHECK(words_of(scratch.write("excel.csv", ";0;1;\ra;0,5;1;\rb;2;3;\r;;;\r")) == "a|b");
  const std::string row = floats({0.1F, -0.2F, 0.3F, 0.7F});
  for (const std::string end : {"", "\n"}) {
    std::string bytes = "7 4\n";
    for (const char* word : {"a", "", "b\n", "sea cat", "web 2", "The Big Apple", "z"})
      bytes += word + (" " + row) + end;
    CHECK(words_of(scratch.write("a.bin", bytes)) == "a|sea cat|web 2|The Big Apple|z");
  }
  CHECK(words_of(scratch.write("a.txt", "4 2\na\tb 1.5 2\nc\n 1 2\n\t 3 4\nd 5 6\n")) ==
        "a\tb|\t|d");
}

TEST_CASE("whatever is written is read back") {
  const Scratch scratch;
  scratch.write("in.txt",
                "6 2\n=1+1 0 1\n'tis 0.5 -2\n\"a,b\" 1e-30 3\n2.5 1 2\n'-x 4 5\nword 6 7\n");
  for (const std::string name :
       {"a.csv", "a.tsv", "a.npy", "a.glove", "a.bin", "a.safetensors", "folder --to projector"}) {
    INFO(name);
    out(scratch, "vectors convert in.txt " + name);
    CHECK(out(scratch, "vectors convert " + name.substr(0, name.find(' ')) + " -") ==
          out(scratch, "vectors convert in.txt -"));
  }
  CHECK(scratch.read("a_metadata.tsv").starts_with("'=1+1\n'tis\n"));
}

TEST_CASE("half floats load, with or without padding in the header") {
  const Scratch scratch;
  scratch.write("a.vocab", "x\n");
  using namespace std::string_literals;
  for (const auto& [dtype, values] : {std::pair{"F16", "\0\x3c\0\xc1"s},
                                      {"BF16", "\x80\x3f\x20\xc0"s},
                                      {"F32", floats({1, -2.5F})}}) {
    for (const int padding : {0, 1, 2, 3}) {
      const std::string header =
          fmt::format(R"({{"t":{{"dtype":"{}","shape":[1,2],"data_offsets":[0,{}]}}}}{:{}})", dtype,
                      values.size(), "", padding);
      const auto path = scratch.write("a.safetensors", static_cast<char>(header.size()) +
                                                           std::string(7, '\0') + header + values);
      CHECK(std::ranges::equal(models::load_vectors(path).values(), std::vector{1.0F, -2.5F}));
    }
  }
}

TEST_CASE("other people's vectors start words that differ only in case") {
  const Scratch scratch;
  CHECK_THAT(out(scratch,
                 "train --corpus $cases/vectors/cased_corpus.txt --out o --set "
                 "training.start_from=$cases/vectors/cased.txt "
                 "training.freeze=true training.subsample=0"),
             contains("3 of the corpus's words matched"));
  CHECK_THAT(scratch.read("o/vectors.txt"), contains("nasa 0.0 1.0 0.0 0.0") && !contains("NASA"));
}

TEST_CASE("evaluation sets may have further columns") {
  const Scratch scratch;
  const std::string evaluate = "vectors evaluate $cases/evaluation/vectors.txt ";
  CHECK_THAT(out(scratch, evaluate + "--pairs $cases/evaluation/wide.txt"),
             contains("1.0000") && contains("column \"rating\""));
  CHECK_THAT(out(scratch, evaluate + "--pairs $cases/evaluation/wide.txt --columns word1,2,Spread"),
             contains("0.5000"));
  CHECK_THAT(out(scratch, evaluate + "--pairs $cases/evaluation/suffixed.txt"),
             contains("otter-n, heron-n"));
  CHECK_THAT(out(scratch, evaluate + "--json --analogies $cases/evaluation/analogies.csv"),
             contains(R"("name":"toy","correct":1,"answered":1)"));
  scratch.write("mixed",
                "My questions\ntarget,word3,type,word2,word1\nbread,river,toy,heron,otter\n");
  CHECK_THAT(out(scratch, evaluate + "--json --analogies mixed"),
             contains(R"("name":"toy","correct":1,)"));
  // The layouts of SimVerb-3500, of WordSim-353's first set, and of its annotated edition.
  for (const char* text :
       {"otter\theron\tV\t8\tSYNONYMS\nheron\triver\tV\t4\tNONE\notter\tbread\tV\t1\tNONE\n",
        "Word 1,Word 2,Human (mean),1,2\notter,heron,8,1,1\nheron,river,4,2,2\notter,bread,1,3,3\n",
        "# i = identical\nt\totter\theron\t8\nt\theron\triver\t4\nt\totter\tbread\t1\n"}) {
    scratch.write("pairs", text);
    CHECK_THAT(out(scratch, evaluate + "--json --pairs pairs"),
               contains(R"("spearman":1.0,)") && contains(R"("pairs":3)"));
  }
  check_refusal(scratch.run("vectors simlar a b"),
                "unknown command \"simlar\"; did you mean \"similar\"", 2);
}
