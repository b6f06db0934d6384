// What gensim's classes train with: a text that has been read, and a model that stays ready.
#include "models/train/online.hpp"

#include <mutex>
#include <nlohmann/json.hpp>

#include "apps/python/bindings.hpp"
#include "apps/train/progress_bar.hpp"
#include "models/corpus/builder.hpp"
#include "models/run/request.hpp"

namespace python {
namespace {

using models::OnlineTraining;
using Vectors = nb::ndarray<float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

// `show` is None if nobody watches.
cli::ProgressBar bar_for(const nb::object& show) {
  return cli::ProgressBar([&show](const std::string& line) {
    if (show.is_none()) return;
    const Lock lock;
    show(line);
  });
}

struct Text {
  std::shared_ptr<const models::Scan> scan;
  std::unordered_set<std::string> integers{};
  std::unordered_set<std::string> numerals{};
};

// Token lists and a corpus_file are tokens already, and only strings need cutting up.
models::Pipeline new_pipeline(bool are_texts) {
  using enum models::TokenizerKind;
  return {.tokenizer = {.kind = are_texts ? standard : whitespace}};
}

Text read_text(const nb::object& records, bool are_texts, const std::vector<std::string>& files,
               const std::optional<models::Pipeline>& pipeline, const nb::object& show) {
  Iterated corpus(records, are_texts);
  const Unlock unlock;
  Interrupts interrupts;
  cli::ProgressBar bar = bar_for(show);
  const auto scan = std::make_shared<const models::Scan>(
      scan_through(pipeline.value_or(new_pipeline(are_texts)),
                   {.path = files, .format = models::CorpusFormat::text}, corpus.supply(), {},
                   [&](Index tokens) {
                     interrupts.check();
                     bar.reading(tokens);
                   }));
  return {scan, std::move(corpus.integers), std::move(corpus.numerals)};
}

// One with no sentences, and these counts.
Text counted_text(const nb::list& keys, const std::vector<Index>& counts,
                  const std::optional<models::Pipeline>& pipeline) {
  Iterated corpus(nb::iter(nb::make_tuple(keys)), false);
  const auto scan = std::make_shared<models::Scan>();
  {
    const Unlock unlock;
    *scan = scan_through(pipeline.value_or(new_pipeline(false)), {}, corpus.supply());
  }
  if (scan->spool.size() != std::ssize(counts) + (counts.empty() ? 0 : 1))
    throw nn::Error("a key is empty, too long, or a stop word");
  std::vector<nn::Id> ids(counts.size());
  scan->spool.read(0, ids);
  scan->spool = {};
  for (std::size_t i = 0; i < ids.size(); ++i) {
    scan->counts[ids[i]] += counts[i] - 1;
    scan->tokens.read = scan->tokens.kept += counts[i] - 1;
  }
  return {scan, std::move(corpus.integers), std::move(corpus.numerals)};
}

Index records_in(const Text& text) {
  Index records = text.scan->leading_records;
  text.scan->spool.for_each([&](const std::vector<nn::Id>& ids) {
    for (const nn::Id id : ids) records += id < 0 ? -1 - Index{id} : 0;
  });
  return records;
}

// In the order in which they were first met.
std::vector<std::pair<std::string, Index>> counts_in(const Text& text) {
  std::vector<std::pair<std::string, Index>> counts;
  for (nn::Id id = 0; const Index count : text.scan->counts) {
    if (count > 0) counts.emplace_back(text.scan->words.word(id), count);
    ++id;
  }
  return counts;
}

class Trainer {
 public:
  Trainer(const Text& text, const std::vector<std::string>& changes, const Model* start,
          bool keeps_vocabulary, bool spares_old_words, std::vector<float> word_rates,
          const nb::object& keeps_word) {
    models::Config config = models::RunRequest{.settings = changes}.read_config();
    if (!keeps_word.is_none()) {
      config.vocabulary.keeps_word = [&keeps_word](std::string_view word, Index count,
                                                   Index min_count) {
        const Lock lock;
        return nb::cast<bool>(keeps_word(std::string(word), count, min_count));
      };
    }
    Interrupts interrupts;
    models::TrainingOptions options{.scan = text.scan, .on_setup = [&](Index /*tokens*/) {
                                      interrupts.check();
                                      return true;
                                    }};
    if (start != nullptr)
      options.start = {start->trained, keeps_vocabulary, spares_old_words, std::move(word_rates)};
    const Unlock unlock;
    training_ = std::make_unique<OnlineTraining>(config, options);
  }

  Array take_vectors() {
    const auto rows = std::make_shared<nn::Tensor>(training_->take_starting_vectors());
    return array_of(rows->edit().data(), {rows->rows(), rows->columns()}, rows);
  }

  // Also returns how many of the text's tokens are in the vocabulary.
  auto train(const Text& text, std::array<Index, 4> epochs, std::array<double, 2> rates,
             std::optional<int> threads, const Vectors& vectors, const nb::object& show) {
    const std::unique_lock turn = take_turn();
    const auto [first, last, all, earlier] = epochs;
    const Unlock unlock;
    Interrupts interrupts;
    cli::ProgressBar bar = bar_for(show);
    std::exception_ptr failure;  // It waits until the vectors have been written.
    const int usual_threads = text.scan->tokens.kept < 1'000'000 ? 1 : nn::available_cores();
    auto losses = training_->train(
        text.scan,
        {{first, last}, all, earlier, rates[0], rates[1], threads.value_or(usual_threads)},
        {vectors.data(), vectors.size()}, [&] {
          try {
            interrupts.check();
            bar.training(*training_);
          } catch (const nb::python_error&) {
            failure = std::current_exception();
          }
          return !failure;
        });
    if (failure) std::rethrow_exception(failure);
    return std::pair(std::move(losses), training_->corpus().tokens().kept);
  }

  std::string judge(const Vectors& vectors) {
    const std::unique_lock turn = take_turn();
    return training_->judge({vectors.data(), vectors.size()});
  }

  void forget_text() {
    const std::unique_lock turn = take_turn();
    training_->forget_text();
  }

  Model model(const Given<2>& vectors) {
    const std::unique_lock turn = take_turn();
    return {training_->result_with({vectors.data(), vectors.size()})};
  }

  const OnlineTraining& training() const { return *training_; }

 private:
  std::unique_lock<std::mutex> take_turn() {
    std::unique_lock turn(busy_, std::try_to_lock);
    if (!turn) throw nn::Error("another thread is training this model");
    return turn;
  }

  std::unique_ptr<OnlineTraining> training_;
  std::mutex busy_;
};

}  // namespace

void bind_online(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Text>(module, "Text")
      .def_static("read", read_text, "records"_a.none(), "are_texts"_a, "files"_a,
                  "pipeline"_a.none(), "show"_a.none())
      .def_static("counted", counted_text, "keys"_a, "counts"_a, "pipeline"_a.none())
      .def_ro("integers", &Text::integers)
      .def_ro("numerals", &Text::numerals)
      .def_prop_ro("tokens", [](const Text& text) { return text.scan->tokens.read; })
      .def_prop_ro("fingerprint", [](const Text& text) { return text.scan->text_checksum; })
      .def_prop_ro("records", records_in)
      .def("counts", counts_in);
  nb::class_<Trainer>(module, "Trainer")
      .def(nb::init<const Text&, const std::vector<std::string>&, const Model*, bool, bool,
                    std::vector<float>, const nb::object&>(),
           "text"_a, "changes"_a, "start"_a.none(), "keeps_vocabulary"_a, "spares_old_words"_a,
           "word_rates"_a, "keeps_word"_a.none())
      .def("take_vectors", &Trainer::take_vectors)
      .def("train", &Trainer::train, "text"_a, "epochs"_a, "rates"_a, "threads"_a.none(),
           "vectors"_a.noconvert(), "show"_a.none())
      .def("judge", &Trainer::judge)
      .def("forget_text", &Trainer::forget_text)
      .def("model", &Trainer::model)
      .def_prop_ro(
          "config",
          [](const Trainer& one) { return nn::to_text(one.training().config().to_json()); })
      .def_prop_ro("words",
                   [](const Trainer& one) {
                     return words_of(one.training().corpus().vocabulary().words(), "utf8",
                                     "replace");
                   })
      .def_prop_ro("counts",
                   [](const Trainer& one) {
                     const auto counts = one.training().corpus().vocabulary().counts();
                     return std::vector(counts.begin(), counts.end());
                   })
      .def_prop_ro("has_ngrams",
                   [](const Trainer& one) { return !one.training().corpus().bags().are_plain(); })
      .def_prop_ro("pipeline",
                   [](const Trainer& one) { return one.training().corpus().pipeline(); });
}

}  // namespace python
