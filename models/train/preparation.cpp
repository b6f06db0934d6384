#include "models/train/preparation.hpp"

#include <algorithm>

#include "models/corpus/builder.hpp"
#include "models/formats/result_files.hpp"

namespace models {
namespace {

// Each process gets a worker for each thread that the smallest machine has.
void fit_to_cluster(Config& config, const Cluster& cluster) {
  const Config resolved = resolve(config, {});
  if (cluster.size == 1) return;
  if (resolved.training.workers) {
    int fewest = most_threads;
    for (const std::string& threads : cluster.share(std::to_string(nn::threads())))
      fewest = std::min(fewest, std::stoi(threads));
    config.training.workers = config.training.workers.value_or(fewest);
    return;
  }
  throw nn::Error("{} cannot be spread over {} processes: run it without mpirun",
                  config.training.deterministic == false
                      ? "a run without training.deterministic"
                      : fmt::format("a model on {}", choose_engine(resolved).title),
                  cluster.size);
}

// Vectors are learned from the company that words keep.
void check_contexts(const Corpus& corpus) {
  const Index words = std::ssize(corpus.counts()) - std::ranges::count(corpus.counts(), 0);
  const Index alone = words - corpus.words_with_context();
  if (2 * alone <= words) return;
  const std::string cause =
      alone == words ? "no sentence has two words"
                     : fmt::format("{} of the {} words never share a sentence with another",
                                   nn::with_commas(alone), nn::with_commas(words));
  if (corpus.pipeline().tokenizer.has_items())
    throw nn::Error(
        "most items never share a session with another, so there is nothing to learn from: see "
        "that corpus.group_by names the column that tells the session, or that corpus.separator "
        "stands between the items");
  throw nn::Error(
      "{}, so there is no context to learn from. For running text with one token a line, set "
      "corpus.unit to \"stream\"; for a table with a row for each event, set corpus.group_by; "
      "and for items without spaces between them, corpus.separator",
      cause);
}

Scan scan_corpus(const CorpusOptions& corpus, const TrainingOptions& options,
                 std::vector<Phrases> known) {
  CorpusBuilder builder(corpus, [&](Index tokens) { poll(options, tokens); });
  builder.read({options.records, options.texts}, skip_results);
  return std::move(builder).finish(std::move(known));
}

}  // namespace

void poll(const TrainingOptions& options, Index tokens) {
  if (options.on_setup && !options.on_setup(tokens)) throw Cancelled("the run was cancelled");
}

Preparation prepare(Config config, const TrainingOptions& options) {
  // Mistakes in the config or the small files come to light before the corpus is read.
  Preparation ready;
  const nn::Threads threads(config.training.threads.value_or(nn::available_cores()));
  if (options.start) config.training.start_from = "the given model";
  if (const auto& path = config.training.start_from) {
    ready.start.emplace(config,
                        options.start
                            ? *options.start
                            : GivenStart{load_vector_file(*path, [&] { poll(options, 0); })},
                        options.resumes_format_1);
  }
  fit_to_cluster(config, options.cluster);
  if (config.evaluation.analogies) ready.analogies = read_analogies(*config.evaluation.analogies);
  if (config.evaluation.pairs) ready.pairs = read_word_pairs(*config.evaluation.pairs);

  config.corpus.keeps_row_order = resolve(config, {}).model.whole_line != true;
  CorpusOptions held_out = config.corpus;
  held_out.path = config.evaluation.sessions.value_or("");
  held_out.skip_characters = 0;
  if (config.evaluation.sessions) ready.sessions.emplace(held_out);

  Scan scan = scan_corpus(config.corpus, options,
                          ready.start ? ready.start->phrases() : std::vector<Phrases>());
  const Index tokens = scan.tokens.kept;
  ready.config = resolve(config, {tokens, scan.words.size()});
  if (ready.start)
    ready.matched_words = ready.start->match(scan, *ready.config.vocabulary.min_count);
  ready.config.vocabulary.keeps_base = options.start && options.start->keeps_vocabulary;
  ready.corpus.emplace(std::move(scan), ready.config.vocabulary,
                       ready.start ? &ready.start->vocabulary() : nullptr,
                       [&] { poll(options, tokens); });
  check_contexts(*ready.corpus);
  // The sessions were read early to show any mistake, and now need the corpus's phrases.
  if (const auto& phrases = ready.corpus->pipeline().phrases; ready.sessions && !phrases.empty())
    ready.sessions.emplace(held_out, phrases);
  if (const ModelConfig& model = ready.config.model; model.subwords == true)
    ready.corpus->use_subwords({*model.min_ngram, *model.max_ngram}, *model.word_share);
  return ready;
}

}  // namespace models
