#include "models/trace/counting.hpp"

#include <absl/container/flat_hash_map.h>

#include "models/types/registry.hpp"

namespace models {
namespace {

constexpr Index most_targets_kept = 4'000'000;  // Shared evenly among the words; few use theirs up.
constexpr std::size_t most_distinct_examples = 1'500'000;

using Hash = std::uint64_t;

// Equal for inputs that the model cannot tell apart.
class InputKeys {
 public:
  explicit InputKeys(const Network& network) : ordered_(!network.ignores_order) {}

  Hash operator()(const WordExamples& examples, Index example) const {
    Hash key = 0;
    Hash place = 0;
    for (std::size_t which = 0; which < examples.inputs.size(); ++which) {
      for (const Id id : examples.input(which, example))
        key += hash_.at((ordered_ ? place++ << 32 : 0) + static_cast<std::uint32_t>(id));
    }
    return key;
  }

 private:
  bool ordered_;
  nn::Random hash_;
};

std::optional<double> least_loss(const Inspection& inspection) {
  if (WindowGenerator(inspection.task.corpus, inspection.task.config).varies()) return {};
  const InputKeys key_of(inspection.network);
  const nn::Dataset& data = inspection.examples;
  absl::flat_hash_map<Hash, Index> inputs;
  absl::flat_hash_map<Hash, Index> pairs;
  double total = 0;
  for (Index part = 0; part < data.parts; ++part) {
    const nn::Batch batch = data.load(part, 0);
    const WordExamples examples(batch, Objective::softmax, inspection.task.words());
    if (examples.size > 0 && (examples.inputs.empty() || batch.weights)) return {};
    for (Index i = 0; i < examples.size; ++i) {
      const Hash key = key_of(examples, i);
      ++inputs[key];
      ++pairs[key + examples.targets[i]];
      if (pairs.size() > most_distinct_examples) return {};
    }
    total += static_cast<double>(examples.size);
  }
  // Summed in order, because a hash map's changes from run to run.
  const auto spread = [](const auto& counts) {
    std::map<Index, Index> times;
    for (const auto& [key, count] : counts) ++times[count];
    double sum = 0;
    for (const auto& [count, often] : times)
      sum += static_cast<double>(often * count) * std::log(count);
    return sum;
  };
  return std::max((spread(inputs) - spread(pairs)) / total, 0.0);
}

// Each word as a text by itself, with the labels of the texts that have it.
Cases labelled_cases(const Inspection& inspection, std::span<const Index> words) {
  const Corpus& corpus = inspection.task.corpus;
  Cases cases{{}, std::vector<Index>(corpus.vocabulary().size(), -1), {}};
  Texts alone;
  for (const Index word : words) alone.push_back({static_cast<Id>(word)});
  const auto& encode = model_type(inspection.task.config.model.type).encode;
  const nn::Batch all{encode(alone, corpus.bags(), inspection.network.inputs[0]->shape),
                      nn::one_hot(std::vector<Id>(words.size()), corpus.labels().size())};
  for (const Index word : words) {
    cases.of_word[word] = std::ssize(cases.list);
    cases.list.push_back({all.slice(cases.of_word[word], 1)});
  }
  const std::vector<Range> parts = corpus.parts({0, corpus.size()});
  cases.saw_all = parts.size() == 1;
  const std::span<const Id> labels = corpus.labels_in(parts[0]);
  std::vector<Index> last_text(cases.of_word.size(), -1);
  for (Index number = 0; const std::vector<Id>& text : corpus.texts(parts[0])) {
    for (const Id word : text) {
      if (cases.of_word[word] >= 0 && std::exchange(last_text[word], number) != number)
        cases.list[cases.of_word[word]].targets.push_back(labels[number]);
    }
    ++number;
  }
  return cases;
}

}  // namespace

LossBounds loss_bounds(const Inspection& inspection, Objective objective) {
  if (objective != Objective::softmax) return {};
  if (const Index labels = inspection.task.corpus.labels().size()) return {std::log(labels), {}};
  return {std::log(inspection.task.words()), least_loss(inspection)};
}

Cases find_cases(const Inspection& inspection, Objective objective, std::span<const Index> words) {
  if (inspection.task.corpus.labels().size() > 0) return labelled_cases(inspection, words);
  constexpr Index wanted = -2;
  const Index vocabulary = inspection.task.words();
  Cases cases{{}, std::vector<Index>(vocabulary, -1), std::vector<double>(vocabulary)};
  for (const Index word : words) cases.of_word[word] = wanted;
  const Index room = most_targets_kept / std::ssize(words);
  const InputKeys key_of(inspection.network);
  const nn::Dataset& data = inspection.examples;
  absl::flat_hash_map<Hash, Index> places;
  nn::Random random;
  // A small share of the work that the training did.
  const Index most_ids =
      std::clamp<Index>(inspection.task.corpus.size() * *inspection.task.config.training.epochs / 8,
                        300'000, 1'500'000);
  Index seen = 0;
  Index ids_seen = 0;
  for (const Index part : random.permutation(data.parts)) {
    if (ids_seen > most_ids) {
      cases.saw_all = false;
      break;
    }
    const nn::Batch batch = data.load(part, 0);
    const WordExamples examples(batch, objective, vocabulary);
    if (examples.inputs.empty()) continue;
    seen += examples.size;
    ids_seen += std::ssize(examples.inputs[0]);
    for (Index i = 0; i < examples.size; ++i) {
      const Hash key = key_of(examples, i);
      for (const Id id : examples.input(0, i)) {
        if (id < 0 || cases.of_word[id] != wanted) continue;
        const auto [place, is_new] = places.try_emplace(key, std::ssize(cases.list));
        if (is_new) cases.list.push_back({batch.slice(i, 1)});
        cases.of_word[id] = place->second;
      }
      if (examples.targets.empty()) continue;
      cases.target_share[examples.targets[i]] += 1;
      const auto place = places.find(key);
      if (place == places.end()) continue;
      Case& found = cases.list[place->second];
      if (found.seen++ < room) {
        found.targets.push_back(examples.targets[i]);
        continue;
      }

      if (const Index at = random.below(found.seen); at < room)
        found.targets[at] = examples.targets[i];
    }
  }
  for (double& share : cases.target_share) share /= static_cast<double>(std::max<Index>(seen, 1));
  return cases;
}

}  // namespace models
