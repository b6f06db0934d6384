// --explain, read as by someone with a calculator; and the numbers behind the report.
#include "apps/explain/explain.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "apps/common/terminal.hpp"
#include "models/model_type.hpp"
#include "models/run/request.hpp"
#include "models/trace/forward_passes.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace {

using nn::Index;
using Numbers = std::vector<double>;

struct Row {
  std::string label;
  Numbers numbers;  // Those with a decimal point.
};
using Rows = std::vector<Row>;

// The table that starts with `start`, the first after the heading `section`.
Rows table(const std::string& text, const std::string& section, const std::string& start) {
  const auto at = text.find("\n\n  " + start, text.find("\n" + section));
  INFO(section << ": " << start);
  REQUIRE(at != std::string::npos);
  std::istringstream lines(text.substr(at + 2));
  Rows rows;
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    Row row{line.substr(2, line.find("  ", 2) - 2), {}};
    std::istringstream cells(line.substr(2 + row.label.size()));
    for (std::string cell; cells >> cell;) {
      if (cell.find('.') != std::string::npos) row.numbers.push_back(std::stod(cell));
    }
    if (!row.numbers.empty()) rows.push_back(row);
  }
  return rows;
}

double number_after(const std::string& text, const std::string& section, const std::string& mark) {
  return std::stod(text.substr(text.find(mark, text.find("\n" + section)) + mark.size()));
}

// Each of the numbers that went in was rounded to four decimals.
void check_near(double shown, double worked_out, double size = 1) {
  CHECK(std::abs(shown - worked_out) <= 3e-4 * std::max(size, 1.0));
}

double dot(const Numbers& hidden, const Numbers& row) {
  return std::inner_product(hidden.begin(), hidden.end(), row.begin(), 0.0);
}

models::Config config_of(const std::string& name, std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(), "training.epochs=30");
  const std::string file = testing::source_file("configs/" + name + ".json");
  return models::RunRequest{.config = file, .settings = settings}.read_config();
}

std::string explained(models::Training& training) {
  const std::string start = cli::explain_start(training);
  training.run();
  return start + cli::explain_end(training);
}

// Checks the picked rows' sum, and returns the hidden values.
Numbers check_hidden(const std::string& text, const std::string& section,
                     const std::string& start) {
  const Rows rows = table(text, section, start);
  Numbers sum(rows[0].numbers.size());
  for (const auto& [label, numbers] : rows) {
    for (std::size_t k = 0; k < sum.size(); ++k) {
      if (label.starts_with("= ")) {
        check_near(numbers[k], sum[k]);
      } else if (label.starts_with("hidden = tanh")) {
        check_near(numbers[k], std::tanh(sum[k]));
      } else {
        sum[k] += (label == "+ bias" ? 1 : std::stod(label)) * numbers[k];
      }
    }
  }
  return rows.back().numbers;
}

// Checks a table of before, gradient and after, against the gradients that were worked out.
void check_update(const Rows& rows, double rate, const std::map<std::string, Numbers>& gradients) {
  REQUIRE(rows.size() == gradients.size());
  for (const auto& [label, numbers] : rows) {
    const Numbers& gradient = gradients.at(label);
    REQUIRE(numbers.size() == 3 * gradient.size());
    for (std::size_t k = 0; k < gradient.size(); ++k) {
      check_near(numbers[gradient.size() + k], gradient[k], 3);
      check_near(numbers[2 * gradient.size() + k], numbers[k] - rate * gradient[k]);
    }
  }
}

void add_scaled(Numbers& sum, double factor, const Numbers& values, std::size_t size) {
  sum.resize(size);
  for (std::size_t k = 0; k < size; ++k) sum[k] += factor * values[k];
}

struct Doubled : nn::Layer {
  nn::Variable call(const nn::Variables& inputs, nn::Context& /*context*/) override {
    return nn::only(inputs) * 2;
  }
};

// It looks like a softmax model, but has a layer and a loss that Wordloom does not know.
const bool registered = models::register_model_type(
    "mine", {models::model_type("skip_gram").settings,
             [](const models::Task& task) {
               const auto word = nn::Input(task.words());
               auto network =
                   predict_word(task, word, nn::make<Doubled>()(hidden_layers(task, word)));
               network.loss = nn::MeanSquaredError();
               return network;
             },
             models::model_type("skip_gram").examples});

}  // namespace

TEST_CASE("a calculator confirms every number of a softmax model") {
  const auto [name, first_row, target] =
      GENERATE(std::tuple("royal_family", "1 x row future", "king"),
               std::tuple("royal_cbow", "0.5 x row king", "future"),
               std::tuple("royal_bigram", "1 x row future", "prince"));
  models::Training training(config_of(name));
  const std::string text = explained(training);
  INFO(text);

  for (const std::string section : {"6. Forward", "10. The same"}) {
    const Numbers hidden = check_hidden(text, section, first_row);
    Rows words = table(text, section, "word ");
    const double total = words.back().numbers[0];
    words.pop_back();
    REQUIRE(words.size() == 21);
    double sum = 0;
    for (const auto& [word, numbers] : words) {  // A column of two, bias, logit, exp, probability.
      check_near(numbers[3], dot(hidden, numbers) + numbers[2]);
      check_near(numbers[4], std::exp(numbers[3]), numbers[4]);
      check_near(numbers[5], numbers[4] / total);
      sum += numbers[4];
      if (word == target)
        check_near(number_after(text, section, ") = "), std::log(total) - numbers[3]);
    }
    check_near(total, sum, 4);
  }

  const Rows picked = table(text, "6. Forward", first_row);
  const Numbers& hidden = picked.back().numbers;
  const Rows words = table(text, "6. Forward", "word ");
  const Rows errors = table(text, "7. Backward", "word ");
  std::map<std::string, Numbers> columns;
  std::map<std::string, Numbers> biases;
  Numbers back;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const double error = words[i].numbers[5] - (words[i].label == target ? 1 : 0);
    check_near(errors[i].numbers[1], error);
    add_scaled(columns[words[i].label], error, hidden, 2);
    biases[words[i].label] = {error};
    add_scaled(back, error, words[i].numbers, 2);
  }
  for (std::size_t k = 0; k < 2; ++k) {
    check_near(table(text, "7. Backward", "gradient of hidden")[0].numbers[k], back[k]);
    if (training.config().model.activation == "tanh") back[k] *= 1 - hidden[k] * hidden[k];
  }
  std::map<std::string, Numbers> rows;
  for (const auto& [label, numbers] : picked) {
    if (const auto at = label.find(" x row "); at != std::string::npos)
      add_scaled(rows[label.substr(at + 7)], std::stod(label), back, 2);
  }
  check_update(table(text, "8. One", "hidden/kernel"), 0.1, rows);
  check_update(table(text, "8. One", "hidden/bias"), 0.1, {{"all", back}});
  check_update(table(text, "8. One", "output/kernel"), 0.1, columns);
  check_update(table(text, "8. One", "output/bias"), 0.1, biases);
  CHECK(number_after(text, "8. One", " before, ") < number_after(text, "8. One", "example: "));
}

TEST_CASE("a calculator confirms every number of a sampled model") {
  const std::string output = GENERATE("negative_sampling", "hierarchical_softmax");
  models::Training training(config_of("common_texts", {"model.output=" + output}));
  const std::string text = explained(training);
  INFO(text);

  // After training, because the output table starts as zeros.
  const std::string section = "10. The same";
  const Numbers hidden = check_hidden(text, section, "1 x row");
  const Rows samples = table(text, section, "sample ");
  const auto asked =
      models::Trace(training.inspection(), training.inspection().first_examples(1)).samples;
  REQUIRE(samples.size() == asked.size());
  REQUIRE(samples.size() > 1);
  std::map<std::string, Numbers> rows;
  Numbers back;
  double loss = 0;
  for (std::size_t i = 0; i < asked.size(); ++i) {
    const Numbers& numbers = samples[i].numbers;  // A row of three, score, P(yes), loss.
    const double yes = 1 / (1 + std::exp(-numbers[3]));
    check_near(numbers[3], dot(hidden, numbers), 3);
    check_near(numbers[4], yes);
    check_near(numbers[5], -std::log(asked[i].label ? yes : 1 - yes));
    loss += numbers[5];
    const double error = yes - (asked[i].label ? 1 : 0);
    add_scaled(rows[samples[i].label], error, hidden, 3);
    add_scaled(back, error, numbers, 3);
  }
  check_near(number_after(text, section, "their sum = "), loss);
  const double rate = *training.config().training.learning_rate;
  check_update(table(text, section, "output/embeddings"), rate, rows);
  const Rows input = table(text, section, "hidden/kernel");
  check_update(input, rate, {{input[0].label, back}});
}

TEST_CASE("every kind of model is explained in 100 columns, and trains as it would have") {
  using Settings = std::vector<std::string>;
  const auto [name, settings] = GENERATE(
      std::pair("royal_family", Settings{"model.dropout=0.3"}),
      std::pair("royal_family", Settings{"model.type=mine"}),
      std::pair("royal_cbow", Settings{"model.dimensions=null",
                                       R"(model.layers=[{"type":"Embedding","output_dim":9}])"}),
      std::pair("royal_bigram", Settings{"model.output=negative_sampling"}),
      std::pair("royal_glove", Settings{}), std::pair("cats_dogs", Settings{}),
      std::pair("football", Settings{"model.dimensions=3"}),
      std::pair("common_texts", Settings{"model.type=cbow", "model.dimensions=20"}));
  models::Training plain(config_of(name, settings));
  plain.run();
  models::Training training(config_of(name, settings));
  const std::string text = explained(training);
  INFO(text);

  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) REQUIRE(cli::display_width(line) <= 100);
  CHECK(text.find("10. The same example") != std::string::npos);
  const auto expected = plain.checkpoint();
  const auto state = training.checkpoint();
  for (const auto& [key, array] : expected.arrays)
    CHECK((state.arrays.at(key).bytes == array.bytes));

  const models::ForwardPasses passes(training.inspection(), training.snapshots().words);
  CHECK(passes.passes.size() == training.snapshots().words.size());
  if (training.config().model.type == "mine") {
    CHECK(text.find("-ln(") == std::string::npos);
    CHECK_FALSE(passes.bounds.uniform);
  }
}

TEST_CASE("control characters from a piped corpus reach neither the terminal nor the page") {
  const testing::Scratch folder;
  folder.write("in.txt", "red\x1b[31m bell\a plain words\nplain \u202ewords bell\a\n");
  const auto [status, out, err] = folder.run(
      "train --corpus - --out out --explain --set corpus.tokenizer=whitespace "
      "--set training.epochs=2 --set training.subsample=0 < in.txt");
  REQUIRE(status == 0);
  CHECK(out.find("\\u202ewords") != std::string::npos);
  for (const std::string& text : {out, folder.read("out/report.html")}) {
    CHECK(text.find_first_of("\x1b\a") == std::string::npos);
    CHECK(text.find("\u202e") == std::string::npos);
  }
}

TEST_CASE("the least possible loss is the entropy of the target given the input") {
  const auto bounds = [](const std::string& name, const std::vector<std::string>& settings) {
    return loss_bounds(models::Training(config_of(name, settings)).inspection(),
                       models::Objective::softmax);
  };
  check_near(*bounds("royal_family", {}).uniform, 3.0445);
  check_near(*bounds("royal_family", {}).least, 1.5248);
  CHECK_FALSE(bounds("royal_family", {"model.shrink_windows=true"}).least);

  // CBOW cannot tell "x _ y" from "y _ x", so 2 of its 6 examples are a coin's toss.
  const testing::Scratch folder;
  const std::string path = folder.write("in.txt", "x p y\ny q x\n");
  check_near(*bounds("royal_cbow", {"corpus.path=" + path}).least, 2 * std::log(2) / 6);
}
