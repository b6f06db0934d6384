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

class CaseFinder {
 public:
  CaseFinder(const Inspection& inspection, Objective objective, std::span<const Index> words)
      : cases{{},
              std::vector<Index>(inspection.task.words(), -1),
              std::vector<double>(inspection.task.words())},
        missing(std::ssize(words)),
        task_(inspection.task),
        objective_(objective),
        key_of_(inspection.network),
        room_(most_targets_kept / std::ssize(words)),
        follows_last_(model_type(task_.config.model.type).predicts_next &&
                      inspection.network.inputs[0]->shape.size() == 3) {
    for (const Index word : words) cases.of_word[word] = wanted;
  }

  /// From now on, the cases that were found get no more targets.
  void end_sample() {
    if (std::exchange(cases.saw_all, false)) places_.clear();
  }

  void look_at(const nn::Batch& batch) {
    const WordExamples examples(batch, objective_, task_.words());
    if (examples.inputs.empty()) return;
    ids_seen += std::ssize(examples.inputs[0]);
    for (Index i = 0; i < examples.size; ++i) {
      const Hash key = key_of_(examples, i);
      const auto offer = [&](Id id) {
        if (id < 0 || cases.of_word[id] != wanted) return;
        const auto [place, is_new] = places_.try_emplace(key, std::ssize(cases.list));
        if (is_new) cases.list.push_back({batch.slice(i, 1)});
        cases.of_word[id] = place->second;
        --missing;
      };
      // The page shows the values of a sequence's last word, and the table of a pair's first.
      if (follows_last_) {
        if (const std::vector<Id> ids = examples.input_words(i); !ids.empty()) offer(ids.back());
      } else {
        for (std::size_t which = 0; which < (examples.targets.empty() ? 1 : examples.inputs.size());
             ++which)
          std::ranges::for_each(examples.input(which, i), offer);
      }
      if (!examples.targets.empty()) count_target(key, examples.targets[i]);
    }
  }

  /// The sample may miss a frequent word that keeps to a few texts.
  void look_around_missing_words() {
    constexpr Index block = 1 << 16;
    constexpr Index most_tries = 20;
    std::vector<Index> tries(task_.words());
    std::vector<Id> ids;
    for (Index first = 0; first < task_.corpus.size() && missing > 0; first += block) {
      task_.poll();
      ids.resize(std::min(block, task_.corpus.size() - first));
      task_.corpus.read(first, ids);
      for (Index at = first; const Id id : ids) {
        ++at;
        if (id >= 0 && cases.of_word[id] == wanted && tries[id]++ < most_tries)
          look_at(task_examples(task_,
                                {std::max<Index>(at - 3, 0), std::min(at + 2, task_.corpus.size())})
                      .load(0, 0));
      }
    }
  }

  Cases cases;
  Index missing;
  Index seen = 0;
  Index ids_seen = 0;

 private:
  static constexpr Index wanted = -2;

  void count_target(Hash input, Id target) {
    ++seen;
    cases.target_share[target] += 1;
    const auto place = places_.find(input);
    if (place == places_.end()) return;
    Case& found = cases.list[place->second];
    if (found.seen++ < room_) return found.targets.push_back(target);
    if (const Index at = random_.below(found.seen); at < room_) found.targets[at] = target;
  }

  const Task& task_;
  Objective objective_;
  InputKeys key_of_;
  Index room_;
  bool follows_last_;
  absl::flat_hash_map<Hash, Index> places_;
  nn::Random random_;
};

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
  const Task& task = inspection.task;
  if (task.corpus.labels().size() > 0) return labelled_cases(inspection, words);
  CaseFinder finder(inspection, objective, words);
  // A small share of the work that the training did.
  const Index most_ids =
      std::clamp<Index>(task.corpus.size() * *task.config.training.epochs / 8, 300'000, 1'500'000);
  for (const Index part : nn::Random().permutation(inspection.examples.parts)) {
    if (finder.ids_seen > most_ids) finder.end_sample();
    // A piece of the text gives its own examples of words, but not the whole text's counts.
    if (!finder.cases.saw_all && (finder.missing == 0 || objective != Objective::other)) break;
    finder.look_at(inspection.examples.load(part, 0));
  }
  if (objective != Objective::other && !finder.cases.saw_all) finder.look_around_missing_words();
  for (double& share : finder.cases.target_share)
    share /= static_cast<double>(std::max<Index>(finder.seen, 1));
  return std::move(finder.cases);
}

}  // namespace models
