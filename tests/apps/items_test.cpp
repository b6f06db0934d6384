// From an event log or a list of baskets to recommendations.
#include <nlohmann/json.hpp>
#include <set>

#include "models/io/numbers.hpp"
#include "models/training.hpp"
#include "tests/apps/runs.hpp"

using namespace testing;
using nn::Json;
using Sessions = std::multiset<std::vector<std::string>>;

namespace {

Sessions sessions_of(const std::string& name, const std::string& content, const Json& corpus) {
  const Scratch scratch;
  models::Config config;
  config.merge({{"corpus", corpus}}, "/");
  config.corpus.path = scratch.write(name, content).string();
  const models::Training training(config);
  std::vector<nn::Id> ids(training.corpus().size());
  training.corpus().read(0, ids);
  Sessions all;
  std::vector<std::string> session;
  for (const nn::Id id : ids) {
    if (id >= 0) session.emplace_back(training.corpus().vocabulary().word(id));
    if (id < 0) all.insert(std::exchange(session, {}));
  }
  return all;
}

struct Shop : Scratch {
  std::string output(const std::string& command) const {
    const Outcome outcome = run(command);
    INFO(command << "\n" << outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  }
  Json json(const std::string& command) const { return Json::parse(output(command + " --json")); }

  std::string learn(const std::string& more = "") const {
    return output("train --overwrite --out o --corpus " +
                  source_file("configs/corpora/shop.csv").string() +
                  " --set corpus.group_by=order corpus.column=product " + more);
  }
  const std::string last_week = source_file("configs/corpora/shop_last_week.csv");
};

}  // namespace

TEST_CASE("events make the same sessions in any row order, by any kind of time") {
  const Json by_time{{"group_by", "user"}, {"order_by", "when"}};
  const Sessions expected{{"007", "Gift  Card", "7"}, {"a, b", "007"}};
  CHECK(
      sessions_of("a.csv",
                  "user,when,item\nx,10,7\ny,1e3,007\nx,9.5,Gift  Card\ny,2,\"a, b\"\nx,-1, 007 \n",
                  by_time) == expected);
  CHECK(sessions_of("a.tsv",
                    "Item\tWhen\tUser\n7\t2024-03-01T09:00:00-02:00\tx\n007\t2024-10-"
                    "01\ty\n007\t2024-03-01 9:59\tx\n"
                    "a, b\t2024-9-30\ty\nGift  "
                    "Card\t2024-03-01T10:30:00.5Z\tx\nlost\t2024-01-01\t\nlost\t2024-01-01\tNULL\n",
                    by_time) == expected);
  CHECK(sessions_of("a.jsonl", R"({"user": 1, "when": 3, "item": 7}
{"user": 2, "when": 1, "item": "a, b"}
{"user": 1, "when": 2, "item": "Gift  Card"}
{"user": 2, "when": 2, "item": "007"}
{"user": 1, "when": 1, "item": "007"})",
                    by_time) == expected);
  CHECK(sessions_of("no_header.csv", "1,6,10\n1,5,9\n", {{"group_by", 1U}, {"order_by", 2U}}) ==
        Sessions{{"9", "10"}});
  CHECK(sessions_of("a.csv", "who,day,item\n1,1,b\n1,2,c\n1,1,a\n1,2,a\n",
                    {{"group_by", {"who", "day"}}})
            .size() == 2);

  CHECK_THROWS_WITH(sessions_of("a.csv", "user,when,item\nx,1,a\nx,01/02/2024,b\n", by_time),
                    contains("line 3") && contains("ISO date"));
  CHECK_THROWS_WITH(sessions_of("a.csv", "user,when,item\nx,1,a\nx,2024-01-02,b\n", by_time),
                    contains("mix"));
  CHECK_THROWS_WITH(sessions_of("a.csv", "user,when,item,price\nx,1,a,2\n", by_time),
                    contains(R"(one of "item", "price")"));
  CHECK_THROWS_WITH(sessions_of("a.csv", "user,item\nx,a\nx,b\n", {{"column", "item"}}),
                    contains("group_by"));
  CHECK(models::parse_date("1970-01-02T01:00+01:00") == 86400);
  CHECK(!models::parse_date("2023-02-29"));
}

TEST_CASE("a separator splits lines and cells, however the lists were saved") {
  const Sessions expected{{"Oat Milk", "it's", "01"}, {"01", "[REC]"}};
  const Json commas{{"separator", ","}};
  const Json in_column{{"separator", ","}, {"column", "items"}};
  CHECK(sessions_of("a.csv", "Oat Milk, it's,01\r\n\"01\",[REC],\r\n", commas) == expected);
  CHECK(sessions_of("a.txt", "Oat Milk :: it's :: 01\n01 :: [REC]", {{"separator", "::"}}) ==
        expected);
  CHECK(sessions_of("a.csv", "id,items\n1,\"Oat Milk,it's,01\"\n2,\"01,[REC]\"\n", in_column) ==
        expected);
  const std::string from_pandas =
      ",items\n0,\"['Oat Milk', \"\"it's\"\", '01']\"\n1,['01' '[REC]']\n";
  CHECK(sessions_of("a.csv", from_pandas, in_column) == expected);
  CHECK(sessions_of("a.jsonl", "[\"Oat Milk\", \"it's\", \"01\"]\n[\"01\", \"[REC]\"]\n",
                    {{"tokenizer", "items"}}) == expected);
  CHECK_THROWS_WITH(sessions_of("a.csv", from_pandas, commas), contains("lists in its cells"));
  CHECK_THROWS_WITH(sessions_of("a.csv", "id,items\n1,a|b\n2,b|c\n", {{"separator", "|"}}),
                    contains("corpus.column"));
  CHECK(sessions_of("a", "a b,GIFT CARD,c\n",
                    {{"separator", ","}, {"stop_words", {"GIFT CARD"}}}) == Sessions{{"a b", "c"}});
}

TEST_CASE_METHOD(Shop, "word2vec's files keep all items apart, and queries use the real names") {
  write("b", "a b,a_b,A  B\na_b~2,a b\n");
  CHECK_THAT(output("train --corpus b --out o --set corpus.separator=,"), contains("a_b~3"));
  CHECK(output("tail -n +2 o/vectors.txt | cut -d' ' -f1 | LC_ALL=C sort | xargs") ==
        "A__B a_b a_b~2 a_b~3\n");
  CHECK(output("vectors convert o - 2>/dev/null") == read("o/vectors.txt"));
  CHECK(json("echo 'A  B' | vectors similar o")["query"] == "A  B");
  CHECK(json("echo 'a b,A  B' | vectors predict o")["predictions"].size() == 2);
  check_refusal(run("vectors similar o 'A b'"), "unknown item");
}

TEST_CASE_METHOD(Shop, "predict finds what goes together, and similar what could replace it") {
  learn("evaluation.sessions=" + last_week);
  CHECK(
      output(
          "vectors predict o spaghetti --top 5 | tail -n 5 | cut -c3-7 | LC_ALL=C sort | xargs") ==
      "Parme basil pesto red w tomat\n");
  CHECK(json("vectors similar o spaghetti")["neighbours"][0]["word"] == "penne");

  write("stock", "basil\nsponges\nspaghetti\n");
  CHECK(
      output(
          "vectors predict o --all --among stock --top 1 --out - | grep -c '^spaghetti.1.basil'") ==
      "1\n");
  CHECK(
      output("vectors predict o --all --out r.csv >/dev/null; grep -c '^\"salsa, hot\",' r.csv") ==
      "10\n");

  const Json score = json("vectors evaluate o --sessions " + last_week)["sessions"][0];
  CHECK(score["predict"]["hit_rate"] > 1.5 * score["popularity"]["hit_rate"].get<double>());
  CHECK(Json::parse(read("o/run.json"))["final_mrr"] ==
        Approx(score["predict"]["mrr"].get<double>()));
}

TEST_CASE_METHOD(Shop,
                 "every output learns the share of an item's company that each other item has") {
  std::string baskets;
  for (int i = 0; i < 300; ++i) baskets += "a,b\na,b\na,b\na,c\nd,e\nd,b\n";
  write("b", baskets);
  for (const std::string type : {"skip_gram", "cbow"}) {
    for (const std::string output_kind : {"negative_sampling", "hierarchical_softmax", "softmax"}) {
      INFO(type << " " << output_kind);
      output(
          "train --corpus b --out o --overwrite --set corpus.separator=, model.dimensions=8 "
          "training.epochs=30 model.type=" +
          type + " model.output=" + output_kind +
          (output_kind == "softmax" ? " training.learning_rate=0.01" : ""));
      const Json list = json("vectors predict o a")["predictions"];
      REQUIRE(list.size() == 4);
      CHECK(list[0]["word"] == "b");
      CHECK(list[0]["probability"] == Approx(0.75).margin(0.08));
      CHECK(list[1]["probability"] == Approx(0.25).margin(0.08));
    }
  }
}

TEST_CASE_METHOD(Shop, "session scores are those counted by hand") {
  write("vectors", "3 2\na 1 0\nb 1 0.1\nc 0 1\n");
  write("ordered", "a b b c\nc x\n");
  const Json next = json("vectors evaluate vectors --sessions ordered")["sessions"][0];
  CHECK(next["queries"] == 3);
  CHECK(next["coverage"] == Approx(2.0 / 3));
  CHECK(next["similar"]["hit_rate"] == Approx(2.0 / 3));
  CHECK(next["similar"]["mrr"] == Approx((1 + 0.5) / 3));
  CHECK(!next.contains("predict"));
  write("baskets", "a,c\nb,c,x\n");
  const Json other =
      json("vectors evaluate vectors --sessions baskets --set corpus.separator=,")["sessions"][0];
  CHECK(other["similar"]["hit_rate"] == Approx((1 + 2.0 / 6) / 2));
  CHECK(other["popularity"]["hit_rate"] == Approx((1 + 4.0 / 6) / 2));
}

TEST_CASE_METHOD(Shop, "long histories, and items that repeat, train stably") {
  nn::Random random(3);
  std::string histories;
  for (const int length : {12'000, 3000, 3000, 300, 40, 40}) {
    const auto taste = random.below(3);
    for (nn::Index i = 0, song = 0; i < length; ++i) {
      if (random.below(10) == 0) song = 30 * taste + random.below(40);
      histories += std::to_string(song) + (i + 1 < length ? "," : "\n");
    }
  }
  write("h", histories);
  for (const char* context : {"model.whole_line=true", "model.window=8 model.negatives=5"})
    CHECK_THAT(output("train --corpus h --out o --overwrite --set corpus.separator=, "
                      "training.epochs=3 model.dimensions=16 " +
                      std::string(context)),
               contains("Done"));
}
