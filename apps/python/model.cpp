// Reading, writing and asking a trained model.
#include <nlohmann/json.hpp>

#include "apps/python/bindings.hpp"
#include "models/models.hpp"
#include "models/text/stop_words.hpp"
#include "nn/cpu/kernels.hpp"

namespace python {
namespace {

using models::TrainedModel;
using models::WordVectors;
using Words = std::vector<std::string>;

Array values_of(const Model& model) {
  const auto vectors = std::make_shared<const WordVectors>(model.trained.vectors);
  return array_of(vectors->values().data(), {vectors->size(), vectors->dimensions()}, vectors);
}

nn::Tensor tensor_of(const Given<2>& rows) {
  return {{static_cast<Index>(rows.shape(0)), static_cast<Index>(rows.shape(1))},
          std::span(rows.data(), rows.size())};
}

// Any thread may drop it.
template <class Values>
std::shared_ptr<const void> keep_alive(const Values& values) {
  return std::make_shared<const Values>(values);
}

// A network must keep the values that it agrees with, so it gets a copy. Other models share them.
Model edited(const Model* old, std::optional<Words> words, std::vector<Index> counts,
             const Given<2>& values) {
  const models::Vocabulary vocabulary =
      words ? models::Vocabulary(std::move(*words), std::move(counts))
            : old->trained.vectors.vocabulary();
  if (vocabulary.size() != static_cast<Index>(values.shape(0)))
    throw nn::Error("there are {} keys for {} vectors", vocabulary.size(), values.shape(0));
  WordVectors now(vocabulary, {values.data(), values.size()}, static_cast<Index>(values.shape(1)),
                  keep_alive(values));
  if (old == nullptr) return {now};
  if (old->trained.network) {
    if (!words && nn::bytes_of(now.values()) == nn::bytes_of(old->trained.vectors.values()))
      return *old;
    now = {vocabulary, tensor_of(values)};
  }
  return {old->trained.edited(now)};
}

Model load(const nn::Path& path, std::optional<Index> limit) {
  const Unlock unlock;
  Interrupts interrupts;
  return {models::load_model(
      path, [&] { interrupts.check(); }, limit.value_or(models::most_vector_words))};
}

// It shares them.
Model from_bytes(const nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig>& bytes) {
  nn::Safetensors file =
      nn::Safetensors::parse(nn::bytes_of(std::span(bytes.data(), bytes.size())), "the pickle");
  file.keep.push_back(keep_alive(bytes));
  return {models::read_model(file)};
}

TrainedModel with_notes(const Model& model, const std::string& notes) {
  if (!nn::kernels::all_finite(model.trained.vectors.values()))
    throw nn::Error("the vectors hold a value that is not a finite number");
  TrainedModel trained = model.trained;
  trained.python_notes = notes;
  return trained;
}

// `sink` must not keep what it is given.
void write_to(const Model& model, const nb::callable& sink, const std::string& notes) {
  to_model_file(with_notes(model, notes)).write([&](std::string_view part) {
    if (part.empty()) return;
    sink(nb::steal(
        PyMemoryView_FromMemory(const_cast<char*>(part.data()), std::ssize(part), PyBUF_READ)));
  });
}

void save(const Model& model, const nn::Path& path, const std::string& notes) {
  const Unlock unlock;
  save_model(with_notes(model, notes), path);
}

std::string save_word2vec(const Model& model, const nn::Path& path, bool binary, bool has_header) {
  const Unlock unlock;
  const auto [vectors, notice] = models::without_white_space(model.trained.vectors);
  nn::OutputFile file(path);
  (binary       ? models::write_word2vec_binary
   : has_header ? models::write_word2vec_text
                : models::write_glove)(vectors, file);
  file.commit();
  return notice;
}

// Whether its pipeline may change a single token, as by lower-casing it.
bool respells(const models::Pipeline& pipeline) {
  const models::TokenizerOptions& rules = pipeline.tokenizer;
  if (rules.has_items()) return false;
  return rules.kind != models::TokenizerKind::whitespace || rules.lowercases() ||
         !rules.delete_characters.empty();
}

Array embed(Model& model, const nb::object& records, bool are_texts) {
  Iterated corpus(records, are_texts);
  const models::Lexicon lexicon = model.questions().lexicon;
  const Index width = lexicon.vectors().dimensions();
  const auto values = std::make_shared<std::vector<float>>();
  {
    const Unlock unlock;
    Interrupts interrupts;
    const models::Documents documents(lexicon, {}, {}, {}, corpus.supply());
    values->reserve(documents.size() * width);
    documents.embed([&](std::span<const float> rows) {
      values->insert(values->end(), rows.begin(), rows.end());
      interrupts.check();
    });
  }
  return array_of(values->data(), {std::ssize(*values) / width, width}, values);
}

auto answer_of(const models::Ranking& ranking) {
  return std::pair(ranking.words, ranking.notes.unknown);
}

auto predict(Model& model, const Words& parts, Index count,
             const std::optional<std::vector<Index>>& among) {
  if (!among) return answer_of(model.predictor().predict(parts, count));
  models::Predictor limited = model.predictor();
  limited.answer_among(*among);
  return answer_of(limited.predict(parts, count));
}

// As in gensim, words are not built from n-grams for a score.
auto score_analogies(const Model& model, std::vector<std::array<std::string, 4>> questions,
                     Index restrict, bool ignores_case) {
  const Unlock unlock;
  return score(model.trained, models::Analogies{{{"", std::move(questions)}}},
               {restrict, ignores_case, false})
      .verdicts;
}

auto score_pairs(const Model& model,
                 const std::vector<std::tuple<std::string, std::string, double>>& rated,
                 Index restrict, bool ignores_case, bool counts_unknown) {
  models::WordPairs pairs;
  for (const auto& [first, second, rating] : rated) pairs.push_back({first, second, rating});
  const models::PairScore result =
      score(model.trained, pairs, {restrict, ignores_case, false, counts_unknown});
  return std::tuple(result.pearson, result.spearman, result.answered);
}

std::string score_sessions(const Model& model, const Words& files, const nb::object& records,
                           bool are_texts) {
  Iterated corpus(records, are_texts);
  const Unlock unlock;
  models::CorpusOptions source = models::Sessions::source_like(model.trained);
  source.path = files;
  if (files.empty()) {
    source.group_by.reset();
    source.column.reset();
    source.order_by.reset();
    source.time_format.reset();
    source.where.reset();
  }
  Interrupts interrupts;
  const models::Sessions sessions(source,
                                  model.trained.pipeline.value_or(models::Pipeline()).phrases,
                                  corpus.supply(), [&] { interrupts.check(); });
  return sessions.score(model.trained).to_json().dump();
}

}  // namespace

void bind_model(nb::module_& module) {
  using namespace nb::literals;
  module.def("edited", edited, "old"_a.none(), "words"_a.none(), "counts"_a, "values"_a);
  module.def("copy_file", [](const nn::Path& from, const nn::Path& to) {
    nn::write_file(to, nn::MappedFile(from).bytes());
  });
  module.def("english_stop_words",
             [] { return models::stop_tokens({.stop_words = std::string("english")}); });
  module.def("write_file", [](const nn::Path& path, const nb::bytes& bytes) {
    nn::write_file(path, {bytes.c_str(), bytes.size()});
  });
  nb::class_<models::Pipeline>(module, "Pipeline").def_prop_ro("respells", respells);
  nb::class_<nn::Safetensors>(module, "MappedFile")
      .def_static("open", models::map_model_file)
      .def_prop_ro("notes", models::python_notes_in)
      .def("model",
           [](const nn::Safetensors& file) { return Model{models::read_model(file, false)}; });
  nb::class_<Model>(module, "Model")
      .def_static(
          "from_hashed_table",
          [](Words words, std::vector<Index> counts, const Given<2>& table, int shortest,
             int longest) {
            return Model{from_hashed_table(models::Vocabulary(std::move(words), std::move(counts)),
                                           tensor_of(table), {shortest, longest})};
          })
      .def_static("from_bytes", from_bytes)
      .def_static("load", load, "path"_a, "limit"_a.none())
      .def("write", write_to)
      .def("save", save)
      .def("save_word2vec", save_word2vec)
      .def("words",
           [](const Model& model, const std::string& encoding, const std::string& errors) {
             return words_of(
                 model.trained.vectors.vocabulary().words().first(model.trained.vectors.size()),
                 encoding, errors);
           })
      .def("values", values_of)
      .def("counts",
           [](const Model& model) {
             const auto counts =
                 model.trained.vectors.vocabulary().counts().first(model.trained.vectors.size());
             return std::vector(counts.begin(), counts.end());
           })
      .def_prop_ro("notes", [](const Model& model) { return model.trained.python_notes; })
      .def_prop_ro("run",
                   [](const Model& model) {
                     const auto& network = model.trained.network;
                     return network ? std::optional(std::pair(network->config, network->summary))
                                    : std::nullopt;
                   })
      .def_prop_ro("has_ngrams",
                   [](const Model& model) { return model.trained.ngrams.has_value(); })
      .def_prop_ro("pipeline", [](const Model& model) { return model.trained.pipeline; })
      .def_prop_ro("fasttext",
                   [](const Model& model) {
                     return model.trained.fasttext ? model.trained.fasttext->settings : "{}";
                   })
      .def("output_rows",
           [](const Model& model) {
             const auto rows = std::make_shared<const nn::Tensor>(model.trained.output_rows());
             return array_of(rows->values().data(), {rows->rows(), rows->columns()}, rows);
           })
      .def("ngram_rows",
           [](const Model& model) {
             if (!model.trained.ngrams) throw nn::Error("these vectors have no n-grams");
             const auto rows = std::make_shared<const nn::Tensor>(model.trained.ngrams->rows);
             return array_of(rows->values().data(), rows->shape(), rows);
           })
      .def("with_output_rows",
           [](const Model& model, const Given<2>& rows) {
             return Model{model.trained.with_output_rows(tensor_of(rows))};
           })
      .def("find",
           [](Model& model, const std::string& word) {
             return model.questions().lexicon.find_spelled(word);
           })
      .def("build", [](Model& model,
                       const std::string& word) { return model.questions().lexicon.build(word); })
      .def("similar",
           [](Model& model, const std::string& query, Index count) {
             return answer_of(model.questions().similar(query, count));
           })
      .def("classifier", &Model::classifier, nb::rv_policy::reference_internal)
      .def("embed", embed)
      .def("predict", predict, "parts"_a, "count"_a, "among"_a.none())
      .def("generate",
           [](Model& model, const std::string& text, Index count, Index seed, float temperature) {
             return answer_of(
                 model.predictor().generate(text, count, nn::Random(seed), temperature));
           })
      .def("score_analogies", score_analogies)
      .def("score_pairs", score_pairs)
      .def("score_sessions", score_sessions, "files"_a, "records"_a.none(), "are_texts"_a);
}

}  // namespace python
