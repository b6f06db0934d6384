// Front ends agree. test_python.py holds Python to the commands, and tests/browser/ the page.
#include <sstream>

#include "models/io/table.hpp"
#include "tests/laws/laws.hpp"

namespace laws::front_ends {
namespace {

std::vector<nn::Json> json_lines(const std::string& text) {
  std::vector<nn::Json> all;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) all.push_back(nn::Json::parse(line));
  return all;
}

void expect_answer(const nn::Json& printed, const char* list, const char* score,
                   const std::function<models::Ranking()>& ask, const char* key = "word") {
  nn::Json expected = nn::Json::array();
  try {
    for (const auto& [word, value] : ask().words)
      expected.push_back({{key, word}, {score, nn::shortest_double(value)}});
  } catch (const nn::Error& error) {
    return expect(printed.value("error", "") == error.what(), "only the library refuses {}",
                  printed.dump());
  }
  expect(printed.value(list, nn::Json()) == expected, "the command says {}, and the library {}",
         printed.dump(), expected.dump());
}

// Questions that a good model might answer, with some unknown and some capitalised words.
Changes write_tests(const Case& one, const Scratch& scratch) {
  std::string analogies = ": all\n";
  std::string pairs;
  nn::Random random(one.seed);
  for (const char* stem : {"cloud", "Stone", "river", "brook"}) {
    for (const char* ending : {"s", "ed", "ing", "er", "ish"}) {
      analogies += fmt::format("walk{1} walk {0}{1} {0}\n", stem, ending);
      pairs += fmt::format("{}{}\twalk\t{}\n", stem, ending, random.below(10));
    }
  }
  return {"evaluation.analogies=" +
              scratch.write("analogies", analogies + "walk alone cloud stone\n").string(),
          "evaluation.pairs=" + scratch.write("pairs", pairs + "alone\twalk\t1\n").string(),
          "evaluation.sessions=" +
              scratch.write("sessions", nn::join(one.sequel().lines, "\n")).string()};
}

}  // namespace

TEST_CASE("the commands and the library train the same model, and give the same answers",
          "[front_ends]") {
  check_law(25, [](const Case& one) {
    const Scratch scratch;
    const models::Config config = one.config(scratch);
    scratch.write("config.json", config.to_json().dump());
    const models::TrainedModel model = trained(config);
    scratch.run("train --config config.json --out out");
    expect(scratch.read("out/model.safetensors") == file_bytes(model), "train gives another model");

    const Words queries = queries_for(one, model);
    scratch.write("queries", nn::join(queries, "\n") + "\n");
    const auto similar = json_lines(scratch.run("vectors similar out --json --top 4 <queries").out);
    const auto predicted =
        json_lines(scratch.run("vectors predict out --json --top 4 <queries").out);
    scratch.run("vectors embed out --corpus queries --out texts.bin");
    const models::WordVectors texts = models::load_vectors(scratch / "texts.bin");
    scratch.run("vectors predict out --corpus queries --out labels.csv");
    const auto column = [&](const char* name) {
      return model.has_labels() ? models::read_column(scratch / "labels.csv", name) : Words();
    };
    const Words labels = column("label");
    const Words shares = column("probability");
    const models::Questions questions(model);
    for (Index i = 0; i < std::ssize(queries); ++i) {
      expect_answer(similar.at(i), "neighbours", "similarity",
                    [&] { return questions.similar(queries[i], 4); });
      if (model.can_predict())
        expect_answer(predicted.at(i), "predictions", "probability",
                      [&] { return models::Predictor(model).predict({queries[i]}, 4); });
      if (model.has_labels()) {
        const auto ask = [&] { return models::Classifier(model).predict(queries[i], 4); };
        expect_answer(predicted.at(i), "predictions", "probability", ask, "label");
        const models::Ranking alone = ask();
        expect(labels.at(i) == alone.words[0].first &&
                   std::abs(std::stod(shares.at(i)) - alone.words[0].second) < 2e-6,
               "\"{}\" gets another label in a file than alone", queries[i]);
      }
      models::Lexicon lexicon = questions.lexicon;
      const Index row = lexicon.text(lexicon.known_words(queries[i]));
      // A query may name a phrase that the pipeline would not join.
      const bool is_name = lexicon.find(queries[i]) && lexicon.tokens(queries[i]).size() != 1;
      expect(is_name || std::ranges::equal(texts.row(i), lexicon.vectors().row(row)),
             "embed reads \"{}\" otherwise than a query", queries[i]);
    }
  });
}

TEST_CASE("the scores after the last epoch are those of evaluate", "[front_ends]") {
  check_law(25, [](const Case& one) {
    const Scratch scratch;
    models::Training training(one.config(scratch, write_tests(one, scratch)));
    training.run();
    save_model(training.result(), scratch / "model");
    const nn::Json printed = nn::Json::parse(scratch
                                                 .run("vectors evaluate model --json --analogies "
                                                      "analogies --pairs pairs --sessions sessions")
                                                 .out);
    const nn::Json summary = nn::Json::parse(training.summary().dump());
    for (const auto& [name, place] : {std::pair{"analogies", "/analogies/0/total/accuracy"},
                                      {"analogies_coverage", "/analogies/0/total/coverage"},
                                      {"pairs", "/pairs/0/spearman"},
                                      {"pairs_coverage", "/pairs/0/coverage"},
                                      {"hit_rate", "/sessions/0/predict/hit_rate"},
                                      {"similar_mrr", "/sessions/0/similar/mrr"}}) {
      const nn::Json during = summary.value(std::string("final_") + name, nn::Json());
      const nn::Json after = printed.value(nn::Json::json_pointer(place), nn::Json());
      expect(during == after, "the scores differ: {} was {} in training, and is {}", name,
             during.dump(), after.dump());
    }
  });
}

}  // namespace laws::front_ends
