// From the text to the rows of numbers that the network is given.
#include <algorithm>

#include "apps/explain/page.hpp"

namespace cli {
namespace {

using nn::with_commas;

void sentences(Page& page, const models::Corpus& corpus) {
  page.heading("1. Sentences");
  const models::TokenCounts& tokens = corpus.tokens();
  page.say(fmt::format(
      "The text is cut into tokens, and stop words and rare words are dropped. {} of {} tokens "
      "remain.",
      with_commas(tokens.kept), with_commas(tokens.read)));
  Table table{{"as read", "as the model sees it"}};
  for (const auto& [text, kept] : corpus.samples())
    table.push_back({shortened(printable(text), 57), kept.empty() ? "-" : nn::join(kept, " ")});
  page.table(table, "l");
}

void vocabulary(Page& page, const models::Vocabulary& words) {
  page.heading("2. Vocabulary");
  constexpr Index columns = 3;
  const Index shown = words.size() <= 45 ? words.size() : 24;
  page.say(fmt::format("Each of the {} different words gets a number, its id.{}",
                       with_commas(words.size()),
                       shown < words.size() ? fmt::format(" These are the first {}.", shown) : ""));
  const Index rows = nn::divide_up(shown, columns);
  Table table(rows + 1);
  for (Index id = 0; id < shown; ++id) {
    if (id % rows == 0)
      table[0].insert(table[0].end(), {id == 0 ? "id" : "    id", "word", "count"});
    Cells& line = table[1 + id % rows];
    line.insert(line.end(), {std::to_string(id), page.word(id), with_commas(words.count(id))});
  }
  page.table(table, "rlrrlrrlr");
}

// The bag of the longest among the first words.
void subwords(Page& page, const models::Corpus& corpus) {
  const nn::Entries& bags = corpus.bags().of_words();
  const models::Ngrams& ngrams = corpus.bags().ngrams();
  const auto size = [&](Index word) { return bags.starts[word + 1] - bags.starts[word]; };
  Index word = 0;
  for (Index id = 0; id < std::min<Index>(corpus.vocabulary().size(), 200); ++id)
    word = size(id) > size(word) ? id : word;
  page.say(fmt::format(
      "With subwords, a word is a bag of rows: its own, and one for each run of {} to "
      "{} characters{}, where < and > mark its ends. There are {} rows for such n-grams. The "
      "vector of \"{}\" is the sum of these rows, each times its weight:",
      ngrams.lengths.shortest, ngrams.lengths.longest,
      ngrams.buckets > 0 ? "" : " that another word has too", with_commas(ngrams.size()),
      page.word(word)));
  Table table{{"row", "weight"}};
  for (Index i = bags.starts[word]; i < bags.starts[word + 1]; ++i)
    table.push_back({page.word(bags.columns[i]), number(bags.weights[i])});
  page.table(table);
}

// Each sentence is a table of its own, so that a window's words stand under their places in it.
void windows(Page& page, const models::Training& training) {
  const models::Config& config = training.config();
  const models::WindowGenerator generator(training.corpus(), config);
  const std::string context =
      config.model.whole_line == true
          ? fmt::format("the rest of the line is its context; or, in a long line, {} drawn from it",
                        config.corpus.tokenizer.has_items() ? models::largest_basket_context
                                                            : models::largest_line_context)
          : fmt::format("up to {} on either side {} its context", generator.radius(),
                        generator.radius() == 1 ? "is" : "are");
  page.say(fmt::format(
      "A window slides along each sentence. The word in [brackets] is its centre, and {}.{}{}",
      context,
      config.model.shrink_windows == true
          ? " Each window's reach is drawn at random, so that near words count more often."
          : "",
      config.training.subsample > 0
          ? " Frequent words are first dropped at random, anew in each epoch (training.subsample)."
          : ""));
  std::vector<Id> entries(std::min<Index>(training.corpus().size(), 2000));
  training.corpus().read(0, entries);
  Index shown = 0;
  for (auto start = entries.begin(); start < entries.end() && shown < 8;) {
    const auto end = std::find(start, entries.end(), models::Corpus::sentence_end);
    const auto [tokens, list] =
        generator.windows({start - entries.begin(), end - entries.begin()}, 0);
    start = end == entries.end() ? end : end + 1;
    Table table;
    for (const auto [first, centre, last] :
         std::span(list).first(std::min<std::size_t>(list.size(), 7))) {
      Cells& line = table.emplace_back(first);
      for (int i = first; i < std::min(last, 30); ++i)
        line.push_back(i == centre ? "[" + page.word(tokens[i]) + "]" : " " + page.word(tokens[i]));
    }
    if (!table.empty()) page.table(table, "l");
    shown += std::ssize(table);
  }
}

void examples(Page& page, const models::Training& training, const nn::Batch& batch,
              const models::WordExamples& words) {
  page.heading("3. Examples");
  const models::ModelConfig& model = training.config().model;
  if (model.window || model.whole_line == true) windows(page, training);
  const std::optional<Index> count = training.engine().facts().examples;
  page.say(fmt::format(
      "{} {}", models::model_type(model.type).task,
      count ? fmt::format("An epoch has {} examples{}, starting with these:", with_commas(*count),
                          training.config().training.subsample > 0 ? " after subsampling" : "")
            : "The first examples are these:"));
  if (words.bags) page.say("A word that a text repeats is listed once.");
  Table table{{"input", "", "target"}};
  for (Index i = 0; i < words.size; ++i) {
    Cells& line = table.emplace_back(Cells{page.words(words.input_words(i)), "->"});
    if (!words.has_words()) {
      Cells values;
      add_numbers(values, batch.slice(i, 1).inputs[0].values(), 5);
      line[0] = nn::join(values, " ");
    }
    if (!words.targets.empty()) {
      line.push_back(page.target(words.targets[i]));
    } else if (!batch.targets.empty()) {
      add_numbers(line, batch.slice(i, 1).targets[0].values(), 4);
    }
  }
  page.table(table, "l");
}

void weighted_bag(Page& page, const models::Terms& terms, const nn::Entries& bag) {
  page.heading("4. The weighted bag");
  page.say(fmt::format(
      "A network needs numbers, so a text becomes a row of {} of them: one for each word{}. All "
      "are 0 but those of the text's own terms. A term's weight is large if few texts have it, and "
      "if those lean to some labels. Its value is (1 + ln of its count) x its weight, and all "
      "values "
      "are then divided by one number, so that their squares add up to 1. For the example that we "
      "will follow:",
      with_commas(std::ssize(terms.weights)),
      terms.pairs().empty() ? "" : ", and for each pair of words that two texts have"));
  Table table{{"term", "weight", "value"}};
  for (Index i = 0; i < std::min(std::ssize(bag.columns), most_rows); ++i)
    table.push_back(
        {page.word(bag.columns[i]), number(terms.weights[bag.columns[i]]), number(bag.weights[i])});
  if (std::ssize(bag.columns) > most_rows) table.push_back({"…"});
  page.table(table);
}

void one_hots(Page& page, const models::WordExamples& words) {
  page.heading("4. One-hot rows");
  if (words.inputs.empty()) return page.say("This model's inputs are not one-hot rows.");
  const Index size = page.vocabulary_size();
  page.say(
      fmt::format("A network needs numbers, so each word becomes a row of {} of them: all zeros, "
                  "but for a 1 at its id. No two of these rows are more alike than any other two. "
                  "For the example that we will follow:",
                  with_commas(size)));
  Table table;
  const auto add = [&](const char* role, Id id) {
    std::string row;
    if (size <= 36) {
      for (Index i = 0; i < size; ++i) row += i == id ? "1 " : "0 ";
    } else {
      row = fmt::format("{} zeros, 1, {} zeros", with_commas(id), with_commas(size - 1 - id));
    }
    table.push_back({role, page.word(id), row});
  };
  for (const Id id : words.input_words(0)) {
    if (table.size() < 14) add("input", id);
  }
  if (!words.targets.empty() && page.target_kind() == std::string("word"))
    add("target", words.targets[0]);
  page.table(table, "l");
}

}  // namespace

void explain_data(Page& page, models::Training& training, const models::WordExamples& followed,
                  models::Objective objective) {
  const nn::Batch batch = training.inspection().first_examples(12);
  const models::WordExamples words(batch, objective, page.vocabulary_size());
  sentences(page, training.corpus());
  vocabulary(page, training.corpus().vocabulary());
  if (!training.corpus().bags().are_plain()) subwords(page, training.corpus());
  examples(page, training, batch, words);
  const models::Terms& terms = training.corpus().bags().terms;
  if (followed.bags && !terms.weights.empty())
    return weighted_bag(page, terms, *followed.bags.entries());
  one_hots(page, followed);
}

}  // namespace cli
