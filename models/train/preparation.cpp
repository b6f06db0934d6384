#include "models/train/preparation.hpp"

#include <algorithm>
#include <numeric>

#include "models/corpus/builder.hpp"
#include "models/corpus/labels.hpp"
#include "models/formats/load.hpp"
#include "models/formats/result_files.hpp"

namespace models {
namespace {

WarmStart open_start(const std::string& path, const TrainingOptions& options) {
  return {path,
          options.start ? *options.start : GivenStart{load_model(path, [&] { poll(options, 0); })}};
}

// What the config leaves unset comes from the run that is resumed, or else from the model that it
// starts from, which this opens.
Settings settings_for(Config config, const TrainingOptions& options,
                      std::optional<WarmStart>& start) {
  SettingList earlier;
  if (options.scan) config.corpus.tokenizer = options.scan->pipeline.tokenizer;
  if (options.start) config.training.start_from = "the given model";
  if (options.resumed) {
    Config stopped = options.resumed->config;
    // The run may have moved to a smaller machine.
    if (auto& threads = stopped.training.threads)
      threads = std::min(*threads, nn::available_cores());
    earlier = stopped.flattened();
  } else if (config.training.start_from) {
    if (!start) start.emplace(open_start(*config.training.start_from, options));
    earlier = start->settings_for(config);
  }

  Settings settings = choose_settings(config, earlier);
  if (const auto& path = settings.used.training.start_from; path && !start)
    start.emplace(open_start(*path, options));
  if (options.cluster.size > 1) choose_engine(settings.used).spread(settings, options.cluster);
  return settings;
}

// The old model's phrases are joined in the new text too, unless the config turns phrases off.
std::vector<Phrases> inherited_phrases(Settings& settings, const WarmStart& start,
                                       const TrainingOptions& options) {
  const bool is_refused = settings.given.corpus.phrases.passes == 0 ||
                          (options.resumed && options.resumed->is_format_1);
  if (is_refused || start.phrases().empty()) return {};
  // Or the resolved config would say that they were turned off, and not repeat the run.
  if (settings.used.corpus.phrases.passes == 0) settings.used.corpus.phrases = {};
  return start.phrases();
}

// Vectors are learned from the company that words keep.
void check_contexts(const Corpus& corpus) {
  const Index words = std::ssize(corpus.present_words());
  const Index alone = words - corpus.words_with_context();
  // Many shops sell most things one at a time, but a wrong column leaves nearly all events alone.
  const Index in_company = corpus.tokens().kept - corpus.sentences();
  const bool has_items = corpus.pipeline().tokenizer.has_items();
  if (2 * alone <= words || (has_items && 100 * in_company >= corpus.tokens().kept)) return;
  const std::string cause =
      alone == words ? "no sentence has two words"
                     : fmt::format("{} of the {} words never share a sentence with another",
                                   nn::with_commas(alone), nn::with_commas(words));
  if (has_items)
    throw nn::Error(
        "hardly any item shares a session with another, so there is nothing to learn from: see "
        "that corpus.group_by names the column that tells the session, or that corpus.separator "
        "stands between the items");
  throw nn::Error(
      "{}, so there is no context to learn from. For running text with one token a line, set "
      "corpus.unit to \"stream\"; for a table with a row for each event, set corpus.group_by; "
      "and for items without spaces between them, corpus.separator",
      cause);
}

void use_terms(Corpus& corpus, const Config& config) {
  constexpr Index bytes_for_pairs = 50'000'000;  // The commonest ones keep most of the gain.
  const Index bytes_each = 12 + 4 * config.model.dimensions.value_or(corpus.labels().size());
  corpus.terms() = Terms::of(corpus, *config.model.pairs ? bytes_for_pairs / bytes_each : 0);
  corpus.terms().weigh(
      corpus, nn::training_count(corpus.sentences(), config.training.validation_split.value_or(0)));
}

Scan scan_corpus(const CorpusOptions& corpus, const TrainingOptions& options,
                 std::vector<Phrases> known) {
  if (options.scan) return options.scan->copy();
  CorpusBuilder builder(corpus, [&](Index tokens) { poll(options, tokens); });
  builder.read({options.records, options.texts, options.rows}, skip_results);
  return std::move(builder).finish(std::move(known));
}

}  // namespace

void poll(const TrainingOptions& options, Index tokens) {
  if (options.on_setup && !options.on_setup(tokens)) throw Cancelled("the run was cancelled");
}

Preparation prepare(const Config& given, const TrainingOptions& options) {
  // Mistakes in the config or the small files come to light before the corpus is read.
  Preparation ready;
  const nn::Threads threads(given.training.threads.value_or(nn::available_cores()));
  Settings settings = settings_for(given, options, ready.start);
  Config& config = settings.used;
  std::vector<Phrases> phrases;
  if (ready.start) {
    ready.start->check_tokenizer(config.corpus.tokenizer);
    phrases = inherited_phrases(settings, *ready.start, options);
  }
  if (config.evaluation.analogies) ready.analogies = read_analogies(*config.evaluation.analogies);
  if (config.evaluation.pairs) ready.pairs = read_word_pairs(*config.evaluation.pairs);

  config.corpus.keeps_row_order = config.model.whole_line != true;
  CorpusOptions held_out = config.corpus;
  held_out.path = config.evaluation.sessions.value_or("");
  held_out.skip_characters = 0;
  if (held_out.labels == Labels::wanted) held_out.labels = Labels::ignored;
  if (config.evaluation.sessions) ready.sessions.emplace(held_out);

  Scan scan = scan_corpus(config.corpus, options, std::move(phrases));
  const Index tokens = scan.tokens.kept;
  const bool has_labels = config.corpus.labels == Labels::wanted;
  if (has_labels) {
    check_labels(scan.classes = count_labels(scan.labels));
    shuffle_records(scan, config.training.seed);
  }
  if (2 * scan.notes.events_in_baskets > scan.tokens.read) {
    Config tied = given;
    tied.corpus.has_tied_times = true;
    settings = settings_for(tied, options, ready.start);
  }
  // A week's events are a part of the whole log, and get no more epochs than the rest had.
  const auto old = ready.start && scan.pipeline.tokenizer.has_items()
                       ? ready.start->vocabulary().counts()
                       : std::span<const Index>();
  const Index all_tokens = std::reduce(old.begin(), old.end(), tokens);
  ready.config = settings.for_corpus({std::max<Index>(all_tokens, 1), scan.words.size(),
                                      std::ssize(scan.labels), scan.classes.size()});
  if (ready.start)
    ready.start->match(scan, *ready.config.vocabulary.min_count, options.scan != nullptr);
  ready.config.vocabulary.keeps_base = options.start && options.start->keeps_vocabulary;
  ready.config.vocabulary.is_text_new = !options.start || options.start->spares_old_words;
  ready.corpus.emplace(std::move(scan), ready.config.vocabulary,
                       ready.start ? &ready.start->vocabulary() : nullptr,
                       [&] { poll(options, tokens); });
  if (ready.corpus->tokens().kept == 0 && !options.scan)
    throw nn::Error(
        "the corpus has no word of the old model, and vocabulary.min_count or max_size leaves it "
        "no new one");
  if (!options.scan && !has_labels) check_contexts(*ready.corpus);
  // The sessions were read early to show any mistake, and now need the corpus's phrases.
  if (const auto& joined = ready.corpus->pipeline().phrases; ready.sessions && !joined.empty())
    ready.sessions.emplace(held_out, joined);
  if (const ModelConfig& model = ready.config.model; model.subwords == true) {
    const NgramLengths lengths{*model.min_ngram, *model.max_ngram};
    ready.corpus->use_ngrams(model.buckets ? Ngrams{lengths, Vocabulary(), *model.buckets}
                                           : Ngrams::shared_by(ready.corpus->vocabulary(), lengths),
                             *model.word_share);
  }
  if (ready.config.model.pairs.has_value()) use_terms(*ready.corpus, ready.config);
  return ready;
}

}  // namespace models
