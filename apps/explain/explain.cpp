#include "apps/explain/explain.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "apps/explain/page.hpp"
#include "models/io/unicode.hpp"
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

// The example that --explain follows: the first of the first epoch that has the `named` words, as
// in "king" or "king -> queen". Without a name, the first whose input is more than padding. It is
// empty if the epoch has none.
nn::Batch find_example(models::Training& training, const std::string& named) {
  const std::size_t arrow = named.find("->");
  std::vector<nn::Id> inputs = named_words(training.corpus(), named.substr(0, arrow));
  const std::string target = arrow == std::string::npos ? "" : named.substr(arrow + 2);
  const models::Vocabulary& labels = training.corpus().labels();
  std::vector<nn::Id> targets = named_words(training.corpus(), labels.size() > 0 ? "" : target);
  if (labels.size() > 0 && !target.empty())
    targets = {labels.find(models::trim(target)).value_or(-1)};
  // In a model without a word as its target, both words are inputs.
  const models::Objective objective = training.network().loss.objective;
  if (objective == models::Objective::other)
    inputs.insert(inputs.end(), targets.begin(), targets.end());

  // After a trial, the first batch may be another; the first text stays the same.
  const nn::Dataset examples = labels.size() > 0 && named.empty()
                                   ? task_examples(training.task(), {0, 1})
                                   : training.inspection().examples;
  std::set<std::string> other_targets;
  for (nn::Index part = 0; part < examples.parts; ++part) {
    const nn::Batch batch = examples.load(part, 0);
    const models::WordExamples words(batch, objective, training.task().words());
    if (!words.has_words() && named.empty() && words.size > 0) return batch.slice(0, 1);
    for (nn::Index i = 0; i < words.size; ++i) {
      const std::vector<nn::Id> own = words.input_words(i);
      const auto is_own = [&](nn::Id id) { return std::ranges::count(own, id) > 0; };
      if (own.empty() || !std::ranges::all_of(inputs, is_own)) continue;
      if (targets.empty() || words.targets.empty() || targets == std::vector{words.targets[i]})
        return batch.slice(i, 1);
      other_targets.emplace(training.corpus().targets().word(words.targets[i]));
    }
  }
  if (named.empty()) return {nn::Tensor::zeros({0})};
  throw nn::Error(
      "the first epoch has no example \"{:.100}\"; {:.300}", named,
      other_targets.empty()
          ? "write one as \"INPUT -> TARGET\""
          : "that input has the targets " + nn::join({other_targets.begin(), other_targets.end()}));
}

// An example, traced with the model's present weights.
struct Subject {
  Subject(models::Training& training, nn::Batch chosen)
      : example(std::move(chosen)),
        trace(training.inspection(), example),
        words(example, trace.objective, training.task().words()),
        target(words.targets.empty() ? -1 : words.targets[0]) {}

  std::string title(const Page& page) const {
    if (!words.has_words()) return "the first example";
    return fmt::format("\"{}\"{}", page.words(words.input_words(0)),
                       target < 0 ? "" : fmt::format(" -> \"{}\"", page.target(target)));
  }

  nn::Batch example;
  models::Trace trace;
  models::WordExamples words;
  nn::Id target;
};

bool is_sampled(Objective objective) {
  return objective != Objective::softmax && objective != Objective::other;
}

void network(Page& page, const nn::Model& model, Objective objective) {
  page.heading("5. The network");
  page.say(fmt::format(
      "Its parameters are the numbers that training changes. None stands for the batch.{}",
      is_sampled(objective) ? " The last input is the target, and the output is the loss itself."
                            : ""));
  Table lines;
  std::istringstream summary(model.summary());
  for (std::string line; std::getline(summary, line);) lines.push_back({line});
  page.table(lines);
}

// How the real steps differ from the one that is shown.
std::string real_rule(const models::Training& training) {
  const bool is_frozen = training.config().training.freeze == true;
  return training.engine().facts().step_rule +
         (is_frozen ? " It leaves the frozen words' input rows still." : "");
}

void update(Page& page, models::Training& training, const Subject& subject) {
  const double rate = training.engine().facts().shown_rate;
  page.say(fmt::format(
      "One step of plain gradient descent moves every weight against its gradient: after = before "
      "- {} x gradient. This step is only for show, and is undone.",
      rate));
  explain_update(page, subject.trace, models::Descent(training.inspection(), subject.example, rate),
                 subject.target);
}

}  // namespace

std::string explain_start(models::Training& training, const std::string& named) {
  Page page(training.corpus());
  const nn::Batch example = find_example(training, named);
  if (example.size() == 0) {
    page.say(
        "The first epoch has no example to explain: raise training.subsample, or set it to 0.");
    return page.text();
  }
  const Subject subject(training, example);
  explain_data(page, training, subject.words, subject.trace.objective);
  network(page, training.model(), subject.trace.objective);

  page.heading("6. Forward");
  page.say(fmt::format(
      "We follow {} through the network, with {}.{}", subject.title(page),
      training.share_done() > 0 ? "the weights of the checkpoint" : "its starting weights",
      subject.trace.hidden.size() > 3 ? " An ellipsis stands for numbers that count but do not fit."
                                      : ""));
  explain_forward(page, subject.trace, subject.example, subject.target);
  if (const std::string& more = training.network().loss.explanation; !more.empty()) page.say(more);
  page.heading("7. Backward");
  explain_backward(page, subject.trace, subject.target);
  page.heading("8. One update");
  update(page, training, subject);
  page.heading("9. Training");
  const nn::Index epochs = training.planned_epochs();
  page.say(fmt::format(
      "An epoch goes through all examples{}. {}",
      epochs > 0 ? ", and this run has " + nn::with_commas(epochs)
                 : ". A trial without the held-out ones goes on until their loss stops falling. "
                   "Training then starts again on all, for the trial's best number of epochs",
      real_rule(training)));
  return page.text();
}

std::string explain_end(models::Training& training, const std::string& named) {
  const nn::Batch example = find_example(training, named);
  if (example.size() == 0) return "";
  Page page(training.corpus());
  const Subject subject(training, example);
  page.heading("10. The same example, after training");
  page.say(fmt::format("Here is {} again.", subject.title(page)));
  explain_forward(page, subject.trace, subject.example, subject.target);
  if (is_sampled(subject.trace.objective)) {
    page.say(
        "An untrained output table is all zeros, and passes no gradient back. Now that it has "
        "values, the step back is worth a second look.");
    explain_backward(page, subject.trace, subject.target);
    update(page, training, subject);
  } else if (subject.trace.objective == Objective::softmax &&
             training.corpus().labels().size() == 0) {
    page.say(
        "Where an input has several targets in the corpus, they must share the probability, and "
        "the loss cannot reach 0. The report shows how low it can go.");
  }
  return page.text() + "\n";
}

}  // namespace cli
