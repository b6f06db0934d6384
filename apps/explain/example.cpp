#include "apps/explain/example.hpp"

#include <algorithm>
#include <set>

#include "models/trace/trace.hpp"

namespace cli {
namespace {

std::vector<nn::Id> named_words(const models::Corpus& corpus, const std::string& text) {
  const models::Vocabulary& vocabulary = corpus.vocabulary();
  if (const auto whole = vocabulary.find(text)) return {*whole};
  std::vector<nn::Id> ids;
  for (const std::string& word : models::Analyzer(corpus.pipeline()).tokens(text)) {
    if (!vocabulary.find(word))
      throw nn::Error(
          "--example: \"{:.100}\" is not in the vocabulary{}", word,
          nn::did_you_mean(word, {vocabulary.words().begin(), vocabulary.words().end()}));
    ids.push_back(*vocabulary.find(word));
  }
  if (ids.empty() && !text.empty())
    throw nn::Error("--example: the model sees no word in \"{:.100}\", which may be a stop word",
                    text);
  return ids;
}

}  // namespace

nn::Batch find_example(models::Training& training, const std::string& named) {
  const std::size_t arrow = named.find("->");
  std::vector<nn::Id> inputs = named_words(training.corpus(), named.substr(0, arrow));
  const auto targets =
      named_words(training.corpus(), arrow == std::string::npos ? "" : named.substr(arrow + 2));
  // In a model without a word as its target, both words are inputs.
  const models::Objective objective = training.network().loss.objective;
  if (objective == models::Objective::other)
    inputs.insert(inputs.end(), targets.begin(), targets.end());

  const nn::Dataset examples = training.inspection().examples;
  std::set<std::string> other_targets;
  for (nn::Index part = 0; part < examples.parts; ++part) {
    const nn::Batch batch = examples.load(part, 0);
    const models::WordExamples words(batch, objective, training.task().words());
    if (words.inputs.empty() && named.empty() && words.size > 0) return batch.slice(0, 1);
    for (nn::Index i = 0; i < words.size; ++i) {
      const std::vector<nn::Id> own = words.input_words(i);
      const auto is_own = [&](nn::Id id) { return std::ranges::count(own, id) > 0; };
      if (own.empty() || !std::ranges::all_of(inputs, is_own)) continue;
      if (targets.empty() || words.targets.empty() || targets == std::vector{words.targets[i]})
        return batch.slice(i, 1);
      other_targets.emplace(training.corpus().vocabulary().word(words.targets[i]));
    }
  }
  if (named.empty()) return {nn::Tensor::zeros({0})};
  throw nn::Error(
      "the first epoch has no example \"{:.100}\"; {:.300}", named,
      other_targets.empty()
          ? "write one as \"INPUT -> TARGET\""
          : "that input has the targets " + nn::join({other_targets.begin(), other_targets.end()}));
}

}  // namespace cli
