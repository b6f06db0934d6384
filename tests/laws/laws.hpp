// A law holds for every input, so it is tried on generated ones. README.md lists the laws.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/models/runs.hpp"

namespace laws {

using nn::Index;
using testing::Changes;
using testing::Scratch;
using Words = std::vector<std::string>;

/// A corpus and the settings of a run on it.
struct Case {
  Index seed;
  Words lines;
  Changes settings;

  bool has(const std::string& setting) const;
  bool has_labels() const { return has("model.type=classifier"); }
  bool has_items() const { return has("corpus.separator"); }

  /// Its settings and then `more`, on a file of its lines.
  models::Config config(const Scratch& scratch, const Changes& more = {},
                        const std::string& name = "text") const;

  /// The same settings on a shorter text, which has some of the words, and some new ones.
  Case sequel() const;

  /// A model for the sequel to start from: its own; but for a classifier, word vectors.
  models::TrainedModel start(const Scratch& scratch) const;
};

/// Any model type, on text or items, with or without subwords, phrases and layers.
Case generate(Index seed);

/// What a law throws.
struct Broken : nn::Error {
  using Error::Error;
};

template <class... Args>
void expect(bool holds, fmt::format_string<Args...> what, Args&&... args) {
  if (!holds) throw Broken(what, std::forward<Args>(args)...);
}

/// Tries the law on `count` seeds, or on as many as $WORDLOOM_SEEDS says, from $WORDLOOM_SEED on. A
/// failure is made as small as it can be, and printed with its seed. An error is a failure too.
void check_law(Index count, const std::function<void(const Case&)>& law,
               const std::function<Case(Index)>& make = generate);

models::TrainedModel trained(const models::Config& config);
std::string file_bytes(const models::TrainedModel& model);

/// What people might type: words, other spellings of them, unknown words, sentences and sums.
Words queries_for(const Case& one, const models::TrainedModel& model);

/// Everything that the library answers to them, errors included, by question.
std::map<std::string, std::string> answers(const models::TrainedModel& model, const Words& queries);
void expect_same(const std::map<std::string, std::string>& a,
                 const std::map<std::string, std::string>& b);

}  // namespace laws
