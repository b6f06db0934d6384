// What is accepted has an effect.
#include "tests/laws/laws.hpp"

namespace laws::settings {
namespace {

// For each key, values that matter on the generated corpora. The first that differs is tried.
const std::map<std::string, Words> alternatives{
    {"corpus.format", {"jsonl"}},
    {"corpus.column", {"text"}},
    {"corpus.label", {"kind"}},
    {"corpus.group_by", {"user"}},
    {"corpus.order_by", {"time"}},
    {"corpus.time_format", {"%Y"}},
    {"corpus.where", {"kind=sale"}},
    {"corpus.delimiter", {"::"}},
    {"corpus.encoding", {"windows-1252"}},
    {"corpus.unit", {"stream"}},
    {"corpus.skip_characters", {"100"}},
    {"corpus.stop_words", {R"(["walk"])"}},
    {"corpus.tokenizer", {"letters"}},
    {"corpus.lowercase", {"false", "true"}},
    {"corpus.delete_characters", {"k"}},
    {"corpus.drop_digits", {"true"}},
    {"corpus.separator", {"e"}},
    {"corpus.phrases.passes", {"0", "1"}},
    {"corpus.phrases.score", {"npmi"}},
    {"corpus.phrases.min_count", {"1000"}},
    {"corpus.phrases.threshold", {"2"}},
    {"vocabulary.min_count", {"12"}},
    {"vocabulary.max_size", {"15"}},
    {"vocabulary.order", {"alphabetical"}},
    {"model.type", {"cbow", "skip_gram"}},
    {"model.output", {"softmax", "negative_sampling"}},
    {"model.dimensions", {"7"}},
    {"model.window", {"2"}},
    {"model.shrink_windows", {"false", "true"}},
    {"model.whole_line", {"false", "true"}},
    {"model.subwords", {"true", "false"}},
    {"model.min_ngram", {"2"}},
    {"model.max_ngram", {"4"}},
    {"model.buckets", {"50"}},
    {"model.word_share", {"0.8"}},
    {"model.pairs", {"false", "true"}},
    {"model.length", {"3"}},
    {"model.context", {"2"}},
    {"model.hidden_units", {"9"}},
    {"model.target", {"second_word"}},
    {"model.activation", {"sigmoid"}},
    {"model.dropout", {"0.5"}},
    {"model.bias", {"scalar"}},
    {"model.initializer", {"he_normal"}},
    {"model.bias_initializer", {"ones"}},
    {"model.layers", {R"([{"type":"Embedding","output_dim":5}])"}},
    {"model.negatives", {"2"}},
    {"model.noise_exponent", {"1.5"}},
    {"model.vectors", {"output", "input"}},
    {"training.epochs", {"1"}},
    {"training.learning_rate", {"0.0123"}},
    {"training.final_learning_rate", {"0.0007"}},
    {"training.subsample", {"0.002"}},
    {"training.optimizer", {"adagrad"}},
    {"training.batch_size", {"17"}},
    {"training.momentum", {"0.5"}},
    {"training.clip_norm", {"0.000001"}},
    {"training.weight_decay", {"0.5"}},
    {"training.validation_split", {"0.3"}},
    {"training.shuffle", {"false"}},
    {"training.seed", {"99999"}},
    {"training.freeze", {"true"}},
    {"evaluation.restrict", {"5"}}};

// These affect only the speed, or how threads share the work.
const Words for_speed{"training.threads", "training.checkpoint_seconds", "training.deterministic",
                      "training.lanes"};

// These name files, or need a damaged one, or a run that overfits. Other tests give them those.
const Words for_files{"corpus.path",          "corpus.invalid_bytes", "training.start_from",
                      "evaluation.analogies", "evaluation.pairs",     "evaluation.sessions",
                      "training.patience"};

void add_keys(const nn::Json& schema, const std::string& path, Words& keys) {
  for (const auto& [name, entry] : schema.at("properties").items()) {
    if (name == "$schema") continue;
    entry.contains("properties") ? add_keys(entry, path + name + ".", keys)
                                 : keys.push_back(path + name);
  }
}

// Without the config, which would differ anyway.
std::string outcome(models::Training& training) {
  training.run();
  models::TrainedModel model = training.result();
  model.network->config = model.network->summary = "";
  return file_bytes(model);
}

}  // namespace

TEST_CASE("the law of settings knows every key", "[settings]") {
  Words keys;
  add_keys(models::config_schema(), "", keys);
  for (const std::string& key : keys) {
    INFO(key);
    CHECK(alternatives.count(key) + std::ranges::count(for_speed, key) +
              std::ranges::count(for_files, key) ==
          1);
  }
}

TEST_CASE("changing a setting changes the model, or is refused", "[settings]") {
  check_law(20, [](const Case& one) {
    const Scratch scratch;
    models::Training first(one.config(scratch, {"vocabulary.min_count=1"}));
    const std::string usual = outcome(first);
    for (const auto& [key, values] : alternatives) {
      const auto is_other = [&, name = key](const std::string& value) {
        // Leaving subwords unset is the same as turning them off.
        return testing::changed(first.config(), {name + "=" + value}).flattened() !=
                   first.config().flattened() &&
               (name != "model.subwords" || (value == "true") != one.has(name));
      };
      const std::string change = key + "=" + *std::ranges::find_if(values, is_other);
      try {
        models::Training other(one.config(scratch, {"vocabulary.min_count=1", change}));
        expect(outcome(other) != usual, "it has no effect: {}", change);
      } catch (const Broken&) {
        throw;
      } catch (const nn::Error&) {
        continue;
      }
    }
  });
}

}  // namespace laws::settings
