#include "tests/laws/laws.hpp"

namespace laws {
namespace {

Index from_environment(const char* name, Index fallback) {
  const char* const text = std::getenv(name);
  return text == nullptr ? fallback : std::atoll(text);
}

// Empty if the law holds.
std::string failure(const std::function<void(const Case&)>& law, const Case& one,
                    bool counts_errors) {
  try {
    law(one);
  } catch (const Broken& broken) {
    return broken.what();
  } catch (const std::exception& error) {
    if (counts_errors) return std::string("an error: ") + error.what();
  }
  return "";
}

// Drops settings and halves of the text, for as long as the law stays broken in the same way.
Case shrunk(const std::function<void(const Case&)>& law, Case one, const std::string& how) {
  const auto fails = [&](const Case& smaller) {
    return failure(law, smaller, how.starts_with("an error")).starts_with(how.substr(0, 20));
  };
  for (Index i = std::ssize(one.settings); i-- > 0;) {
    Case smaller = one;
    smaller.settings.erase(smaller.settings.begin() + i);
    if (!one.settings[i].starts_with("training.epochs") && fails(smaller)) one = smaller;
  }
  for (Index length = std::ssize(one.lines) / 2; length > 0; length /= 2) {
    Case smaller = one;
    smaller.lines.resize(std::max<Index>(std::ssize(one.lines) - length, 1));
    if (fails(smaller)) one = smaller;
  }
  return one;
}

std::string text_of(const models::Ranking& ranking) {
  std::string text = ranking.query + ":";
  for (const auto& [word, score] : ranking.words) text += fmt::format(" {} {}", word, score);
  return text;
}

}  // namespace

void check_law(Index count, const std::function<void(const Case&)>& law,
               const std::function<Case(Index)>& make) {
  const Index first = from_environment("WORDLOOM_SEED", 1);
  for (Index seed = first; seed < first + from_environment("WORDLOOM_SEEDS", count); ++seed) {
    const Case one = make(seed);
    const std::string how = failure(law, one, true);
    if (how.empty()) {
      SUCCEED();
      continue;
    }
    const Case smallest = shrunk(law, one, how);
    FAIL(fmt::format("WORDLOOM_SEED={}: {}\nwith: {}\non {} lines: {:.300}", seed,
                     failure(law, smallest, true), nn::join(smallest.settings, " "),
                     smallest.lines.size(), nn::join(smallest.lines, " | ")));
  }
}

models::TrainedModel trained(const models::Config& config) {
  models::Training training(config);
  training.run();
  return training.result();
}

models::TrainedModel Case::start(const Scratch& scratch) const {
  if (!has_labels()) return trained(config(scratch));
  Case words = *this;
  std::erase_if(words.settings, [](const std::string& one) { return !one.starts_with("corpus."); });
  return trained(
      words.config(scratch, {"model.dimensions=6", "training.epochs=3", "training.threads=1"}));
}

std::string file_bytes(const models::TrainedModel& model) {
  std::string bytes;
  to_model_file(model).write([&](std::string_view part) { bytes += part; });
  return bytes;
}

std::map<std::string, std::string> answers(const models::TrainedModel& model,
                                           const Words& queries) {
  std::map<std::string, std::string> all;
  const auto ask = [&](const std::string& question, const std::function<std::string()>& answer) {
    try {
      all[question] = answer();
    } catch (const nn::Error& error) {
      all[question] = error.what();
    }
  };
  const models::Questions questions(model);
  for (const std::string& query : queries) {
    ask("similar " + query, [&] { return text_of(questions.similar(query, 4)); });
    ask("similarity " + query, [&] { return text_of(questions.similarity(query, queries[0])); });
    ask("tokens " + query, [&] { return nn::join(questions.lexicon.tokens(query)); });
    ask("labels " + query, [&] { return text_of(models::Classifier(model).predict(query, 4)); });
    ask("predict " + query, [&] { return text_of(models::Predictor(model).predict({query}, 4)); });
  }
  ask("generate",
      [&] { return text_of(models::Predictor(model).generate(queries[9], 5, nn::Random(1), 1)); });
  const auto is_prediction = [](const auto& one) {
    return one.first.starts_with("predict") && one.second.find(" 0.") != std::string::npos;
  };
  expect(std::ranges::any_of(all, is_prediction) == model.can_predict(), "it predicts nothing");
  return all;
}

void expect_same(const std::map<std::string, std::string>& a,
                 const std::map<std::string, std::string>& b) {
  for (const auto& [question, answer] : a)
    expect(answer == b.at(question), "the answers differ, to \"{}\": {}; and {}", question, answer,
           b.at(question));
}

}  // namespace laws
