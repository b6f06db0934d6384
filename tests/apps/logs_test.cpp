// Logs and files as people have them. tests/cases/logs/ and files/ have a small one of each kind.
#include <nlohmann/json.hpp>

#include "models/text/printed_list.hpp"
#include "tests/apps/runs.hpp"

using namespace testing;
using nn::Json;

namespace {

std::string case_file(const std::string& name) { return source_file("tests/cases/" + name); }

struct Logs : Scratch {
  Outcome learn(const std::string& file, const std::string& settings) const {
    const std::string path = exists(*this / file) ? file : case_file("logs/" + file);
    return run("train --overwrite --out o --corpus " + path + " --set " + settings);
  }
  std::string items(const std::string& file, const std::string& settings) const {
    const Outcome outcome = learn(file, settings);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return run("tail -n +2 o/vectors.txt | cut -d' ' -f1 | LC_ALL=C sort | xargs echo -n").out;
  }
  Json json(const std::string& command) const { return Json::parse(run(command + " --json").out); }
};

}  // namespace

TEST_CASE_METHOD(Logs, "each kind of log gives its four items") {
  const std::string lists = "corpus.column=items corpus.separator=,";
  const std::string dates = "corpus.group_by=customer corpus.order_by=date ";
  for (const auto& [file, settings] : std::map<std::string, std::string>{
           {"float_ids.csv", "corpus.group_by=order"},
           {"pipes.csv", "corpus.group_by=order"},
           {"colons.dat",
            "corpus.group_by=1 corpus.column=2 corpus.order_by=4 corpus.delimiter=::"},
           {"day_first.csv", dates + "'corpus.time_format=%d/%m/%Y %H:%M'"},
           {"nested.jsonl", "corpus.group_by=session corpus.column=product.id"},
           {"event_kinds.csv", "corpus.group_by=visitor corpus.where=event=purchase"}}) {
    INFO(file);
    CHECK(items(file, settings) == "31 32 33 34");
    CHECK(json("vectors predict o 31.0")["predictions"].size() == 3);
    CHECK(json("vectors evaluate o --sessions " +
               case_file("logs/" + file))["sessions"][0]["coverage"] > 0.999);
  }
  CHECK(items("big_ids.jsonl", "corpus.group_by=order") ==
        "18446744073709551647 18446744073709551648 18446744073709551649 18446744073709551650");
  CHECK(items("string_arrays.csv", lists) == "jam oat_milk rye tea");
  CHECK(items("tuples.csv", lists) == "1 2 3 4");
  CHECK(items("quoted_baskets.csv", "corpus.separator=,") == "jam milk rye tea");
  check_refusal(learn("cut_lists.csv", lists), "cut when it was saved");
  check_refusal(learn("day_first.csv", dates), "corpus.time_format");
  check_refusal(learn("colons.dat", "corpus.group_by=1 corpus.column=2"), "corpus.delimiter");
}

TEST_CASE_METHOD(Logs, "an id is one item, and two ids are two") {
  write("a.csv", "o,i\n1,007\n1.0,7\n1,7.0\n1,7.5\n2,1e+05\n2,100000\n2,007.0\n");
  CHECK(items("a.csv", "corpus.group_by=o") == "007 007.0 100000 7 7.5");
  for (const char* id : {"1.23457E+12", "1,23457E+12", "4.00638133e+12", "9007199254740992.0"}) {
    write("b.csv", fmt::format("o;i\n1;{}\n1;5\n", id));
    check_refusal(learn("b.csv", "corpus.group_by=o"), "lost its last digits");
  }
  items("nanoseconds.csv", "corpus.group_by=user corpus.order_by=time model.window=1");
  CHECK(json("vectors predict o d")["predictions"][0]["word"] == "b");
}

TEST_CASE("printed lists are read, or refused") {
  const std::vector<std::string> numbers{"1", "2"};
  for (const char* cell :
       {"(1, 2)", "c(1, 2)", "['\\x31', '2']", "[1 2]", "{1,2}", "array([1, 2], dtype=int8)",
        "[1, nan, 2]", "(np.int64(1), np.int64(2))", "['1', None, '2']", "frozenset({1, 2})",
        "<IntegerArray>\n[1, <NA>,\n 2]\nLength: 3, dtype: Int64",
        "['1', '2']\nCategories (2, str): ['1', '2']", "(\"1\", 2)"}) {
    INFO(cell);
    CHECK(models::printed_list(cell) == numbers);
    CHECK(models::printed_list(cell, true) == numbers);
  }
  for (const char* cell : {"[REC]", "(500) Days of Summer (2009)", "(7)", "(a, b)", "Wait..."})
    CHECK(!models::printed_list(cell));
  for (const char* cell : {"['a' ... 'z']", "[1, 2, ..., 9]", "[1, 2, 3...", "[[1, 2], [3]]",
                           "{'a': 1}", "0    a\n1    b\nName: item, dtype: object"})
    CHECK_THROWS(models::printed_list(cell));
}

TEST_CASE_METHOD(Logs, "corpus.where keeps the rows that pass all its tests") {
  write("a.csv",
        "u,kind,stars,i\n1,buy,5,a\n1,cart,4.5,b\n1,view,5,c\n1,buy,3,d\n1,buy,,e\n1,buy,4,POST\n");
  const std::string keys = "corpus.group_by=u corpus.column=i ";
  CHECK(items("a.csv", keys + R"('corpus.where=["kind=buy","kind=cart","stars>=4","i!=POST"]')") ==
        "a b");
  write("d.csv",
        "u,t,i\n1,1/3/2024 9:00:00.5,a\n1,29/2/2024 9:00:00.0,b\n1,2/3/2024 0:00:00.0,c\n");
  CHECK(
      items(
          "d.csv",
          keys +
              R"(corpus.order_by=t 'corpus.time_format=%-d/%m/%Y %H:%M:%S.%f' 'corpus.where=t<=2024-03-01')") ==
      "a b");
  check_refusal(learn("a.csv", keys + "corpus.where=kind=Buy"), "no row passes");
  check_refusal(learn("a.csv", keys + "corpus.where=sort=buy"), "corpus.where");
  write("b.jsonl", "{\"by\": {\"in\": \"en\"}, \"text\": \"a dog\"}\n{\"text\": \"ein Hund\"}\n");
  CHECK(items("b.jsonl", "corpus.where=by.in=en training.subsample=0") == "a dog");
}

TEST_CASE_METHOD(Logs, "orders whose rows share a time are baskets") {
  items("tied_train.csv", "corpus.group_by=order corpus.order_by=time");
  CHECK(Json::parse(read("o/run.json"))["config"]["model"]["whole_line"] == true);
  const Json score =
      json("vectors evaluate o --sessions " + case_file("logs/tied_test.csv"))["sessions"][0];
  CHECK(score["ordered"] == false);
  for (const char* way : {"predict", "similar"}) CHECK(score[way]["hit_rate"] < 0.2);
}

TEST_CASE_METHOD(Logs, "most baskets may have one item") {
  std::string baskets = "a,b\nb,c\n";
  for (int i = 0; i < 40; ++i) baskets += fmt::format("alone{}\n", i);
  write("b", baskets);
  CHECK(items("b", "corpus.separator=,") == "a b c");
}

TEST_CASE_METHOD(Logs, "names stand beside the ids") {
  items("pipes.csv", "corpus.group_by=order");
  write("n.csv", ",price,id,title\n0,3,31.0,\"Oats, rolled\"\n1,31,32.0,=Tea\n");
  CHECK_THAT(run("vectors predict o 31 --names n.csv").out,
             contains("31  Oats, rolled") && contains("=Tea"));
  CHECK_THAT(run("vectors similar o --all --out - --names n.csv").out,
             contains("Oats, rolled\t'=Tea"));
  write("n.dat", "31::A \"b\" c::x\n32::Tea::y\n");
  check_refusal(run("vectors predict o 31 --names n.dat"), "corpus.delimiter");
  CHECK_THAT(run("vectors predict o 32 --json --names n.dat --set corpus.delimiter=::").out,
             contains(R"("name":"A \"b\" c")"));
}

TEST_CASE_METHOD(Logs, "a week's orders add their new item, and make the model no worse") {
  const std::string shop = source_file("configs/corpora/shop.csv");
  const std::string keys = "corpus.group_by=order corpus.column=product ";
  const auto hit_rate = [&] {
    const std::string held_out = source_file("configs/corpora/shop_last_week.csv");
    return json("vectors evaluate o --sessions " + held_out)["sessions"][0]["predict"]["hit_rate"]
        .get<double>();
  };
  run("head -n -100 " + shop + " >old.csv; (head -n 1 " + shop + "; tail -n 100 " + shop +
      "; for i in $(seq 8); do printf 'n%s,%s,1\\n' $i gnocchi $i pesto $i basil; done) >new.csv");
  items("old.csv", keys);
  const double before = hit_rate();
  items("new.csv", keys + "training.start_from=o");
  CHECK(hit_rate() > before - 0.01);  // The spread of seeds.
  CHECK_THAT(run("vectors predict o gnocchi --top 2").out, contains("pesto") && contains("basil"));
}

TEST_CASE_METHOD(Logs, "embed gives a row for each record") {
  CHECK(items("../files/sentence_lists.jsonl", "training.epochs=20") ==
        "a eats fish in otter river swims the");
  write("raw.tsv", "id\ttext\n1\t\"the otter\n2\tswims\"\n3\ta fish\n");
  write("labels.tsv", "kind\ttext\npos\t\"the otter\nswims\tfar\"\nneg\ta\npos\tb\n");
  for (const std::string& file :
       {case_file("files/space_cell.csv"), case_file("files/broken_line.tsv"),
        std::string("raw.tsv"), std::string("labels.tsv")})
    CHECK_THAT(run("vectors embed o --overwrite --out e.npy --column text --corpus " + file).out,
               contains("wrote 3 rows"));
}

TEST_CASE_METHOD(Logs, "other people's files open, or are named") {
  CHECK_THAT(run("vectors convert " + case_file("files/labelled.bin") + " -").out,
             contains("otter -0.01036") && !contains("__label__"));
  write("v.txt", "a 1 0\nb 0 1\n");
  run("vectors convert v.txt made.npy");
  for (const auto& [name, content] :
       std::map<std::string, std::string>{{"vocab.json", R"({"b": 1, "a": 0})"},
                                          {"x_vectors.vocab.json", R"(["a", "b"])"},
                                          {"x_vocab.txt", "a 9\nb 7\n"},
                                          {"word_index.csv", "word,index\nb,1\na,0\n"},
                                          {"word2id.txt", "b 1\na 0\n"},
                                          {"words.csv", ",word\n0,a\n1,b\n"}}) {
    run("rm -rf d; mkdir d; cp made.npy d/x_vectors.npy");
    write("d/" + name, content);
    CHECK(run("vectors convert d/x_vectors.npy -").out == run("vectors convert v.txt -").out);
  }
  write("vocab/key2row", "");
  write("m.magnitude", std::string("SQLite format 3\0\1", 17));
  write("old.pt", "\x80\x02\x8a\x0al\xfc");
  run("cp made.npy vocab/vectors; mkdir m; touch m/data.pkl m/version; tar -cf new.pt m");
  for (const auto& [file, program] :
       std::map<std::string, std::string>{{"vocab/vectors", "spaCy"},
                                          {"m.magnitude", "Magnitude"},
                                          {"old.pt", "PyTorch"},
                                          {"new.pt", "PyTorch"}})
    check_refusal(run("vectors info " + file), program);
}

TEST_CASE_METHOD(Logs, "a stream of an archive that has become zeros is not passed over") {
  write("a", topic_text(20));
  for (const std::string tool : {"bzip2", "gzip", "xz"}) {
    run(tool + " <a >one; head -c $(( $(stat -c%s one) / 4 * 4 + 4 )) /dev/zero >zeros");
    for (const char* parts : {"one zeros one", "one zeros"})
      check_refusal(run(fmt::format("cat {} >z; {} --corpus z", parts, quick)), "become zeros");
  }
}

TEST_CASE_METHOD(Logs, "a colon of any width splits a word") {
  write("a", "ab\uff1acd ef\ufe55gh ab:cd\n");
  CHECK(items("a", "training.epochs=20") == "ab cd ef gh");
}
