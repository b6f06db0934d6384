// Reading, writing and asking vectors.
#include <nlohmann/json.hpp>

#include "apps/python/bindings.hpp"
#include "models/evaluate/scores.hpp"
#include "models/evaluate/sessions.hpp"
#include "models/formats/pipeline_file.hpp"
#include "models/formats/writers.hpp"
#include "models/model/ngram_vectors.hpp"
#include "models/query/documents.hpp"
#include "nn/cpu/kernels.hpp"

namespace python {
namespace {

using models::WordVectors;
using Matrix = nb::ndarray<nb::numpy, float, nb::ndim<2>>;
using Words = std::vector<std::string>;

template <int axes>
using Given = nb::ndarray<const float, nb::ndim<axes>, nb::c_contig, nb::device::cpu>;

// The array keeps the values alive by itself.
Matrix matrix_of(const WordVectors& vectors) {
  const nb::capsule owner(new WordVectors(vectors),
                          [](void* held) noexcept { delete static_cast<WordVectors*>(held); });
  return {
      const_cast<float*>(vectors.values().data()),
      {static_cast<std::size_t>(vectors.size()), static_cast<std::size_t>(vectors.dimensions())},
      owner};
}

Model from_arrays(Words words, std::vector<Index> counts, const Given<2>& values,
                  std::map<std::string, std::string> metadata) {
  if (words.size() != values.shape(0))
    throw nn::Error("there are {} keys for {} vectors", words.size(), values.shape(0));
  return {{WordVectors::owning(models::Vocabulary(std::move(words), std::move(counts)),
                               {values.data(), values.data() + values.size()},
                               static_cast<Index>(values.shape(1))),
           "array", 0, std::move(metadata)}};
}

Model load(const nn::Path& path, std::optional<Index> limit) {
  const Unlock unlock;
  Interrupts interrupts;
  models::VectorFile file = models::load_vector_file(
      path, [&] { interrupts.check(); }, limit.value_or(models::most_vector_words));
  if (limit && *limit < file.vectors.size()) {
    const WordVectors first = file.vectors.first(*limit);
    nn::Safetensors rest = models::as_model_file(first, file);
    rest.keep.push_back(std::make_shared<const WordVectors>(first));
    file = models::vector_file_of(rest);
  }
  return {std::move(file)};
}

Model from_bytes(const nb::bytes& bytes) {
  const auto copy = std::make_shared<const std::string>(bytes.c_str(), bytes.size());
  nn::Safetensors file = nn::Safetensors::parse(*copy, "the pickle");
  file.keep.push_back(copy);
  return {models::vector_file_of(file)};
}

nn::Safetensors contents(const Model& model, const std::string& notes) {
  const models::VectorFile& file = model.file;
  if (!nn::kernels::all_finite(file.vectors.values()))
    throw nn::Error("the vectors hold a value that is not a finite number");
  nn::Safetensors whole =
      file.metadata.contains("graph") ? *file.model : models::as_model_file(file.vectors, file);
  whole.metadata["python"] = notes;
  return whole;
}

nb::bytes to_bytes(const Model& model, const std::string& notes) {
  std::string bytes;
  contents(model, notes).write([&](std::string_view part) { bytes += part; });
  return nb::bytes(bytes.data(), bytes.size());
}

void save(const Model& model, const nn::Path& path, const std::string& notes) {
  const Unlock unlock;
  nn::OutputFile file(path);
  contents(model, notes).write(file);
  file.commit();
}

std::string save_word2vec(const Model& model, const nn::Path& path, bool binary, bool has_header) {
  const Unlock unlock;
  const auto [vectors, notice] = models::without_white_space(model.file.vectors);
  nn::OutputFile file(path);
  (binary       ? models::write_word2vec_binary
   : has_header ? models::write_word2vec_text
                : models::write_glove)(vectors, file);
  file.commit();
  return notice;
}

nb::list words_of(const Model& model, const std::string& encoding, const std::string& errors) {
  nb::list words;
  for (Index row = 0; row < model.file.vectors.size(); ++row) {
    const std::string word(model.file.vectors.word(row));
    const nb::object text = nb::steal(
        PyUnicode_Decode(word.c_str(), std::ssize(word), encoding.c_str(), errors.c_str()));
    if (!text.is_valid()) throw nb::python_error();
    words.append(text);
  }
  return words;
}

// Each row of `terms` is added, but for the last `subtracted`.
std::vector<std::pair<Index, float>> nearest(Model& model, const Given<2>& terms, Index subtracted,
                                             Index count, Index among, bool multiplies) {
  if (model.scales.empty()) model.scales = models::unit_scales(model.file.vectors);
  WordVectors vectors = model.file.vectors.first(among);
  models::Query query;
  for (std::size_t i = 0; i < terms.shape(0); ++i) {
    const float* const row = terms.data() + i * terms.shape(1);
    query.push_back(
        {vectors.add_guest("", {row, row + terms.shape(1)}), i + subtracted >= terms.shape(0)});
  }
  using enum models::Combination;
  const auto lists =
      models::nearest_to_each(vectors, {&query, 1}, count,
                              {.combination = multiplies ? multiply : add, .scales = model.scales});
  std::vector<std::pair<Index, float>> found;
  for (const auto [row, similarity] : lists[0]) found.emplace_back(row, similarity);
  return found;
}

Matrix embed(const Model& model, const nb::object& records, bool are_texts) {
  Iterated corpus(records, are_texts);
  std::vector<float> values;
  Index size = 0;
  {
    const Unlock unlock;
    Interrupts interrupts;
    const models::Documents documents(model.file, {}, {}, {}, corpus.supply());
    size = documents.size();
    values.reserve(size * model.file.vectors.dimensions());
    documents.embed([&](std::span<const float> rows) {
      values.insert(values.end(), rows.begin(), rows.end());
      interrupts.check();
    });
  }
  auto* const held = new std::vector<float>(std::move(values));
  const nb::capsule owner(held,
                          [](void* all) noexcept { delete static_cast<std::vector<float>*>(all); });
  return {
      held->data(),
      {static_cast<std::size_t>(size), static_cast<std::size_t>(model.file.vectors.dimensions())},
      owner};
}

const models::Predictor& predictor_of(Model& model) {
  if (!model.predictor) model.predictor = std::make_shared<const models::Predictor>(model.file);
  return *model.predictor;
}

auto predict(Model& model, const Words& parts, Index count,
             const std::optional<std::vector<Index>>& among) {
  std::optional<models::Predictor> limited;
  if (among) limited.emplace(predictor_of(model)).answer_among(*among);
  const models::Predictor& predictor = limited ? *limited : predictor_of(model);
  Words unknown;
  const std::vector<nn::Id> query = predictor.read(parts, unknown);
  const auto lists = predictor.likeliest({&query, 1}, std::max<Index>(count, 0));
  std::vector<std::pair<std::string, float>> found;
  for (const auto [id, probability] : lists[0])
    found.emplace_back(predictor.vocabulary().word(id), probability);
  return std::pair(found, unknown);
}

Words generate(Model& model, const std::string& text, Index count, Index seed, float temperature) {
  const models::Predictor& predictor = predictor_of(model);
  Words unknown;
  Words words;
  for (const nn::Id id :
       predictor.generate(predictor.read({text}, unknown), std::max<Index>(count, 0),
                          nn::Random(seed), temperature))
    words.emplace_back(predictor.vocabulary().word(id));
  return words;
}

// As in gensim, words are not built from n-grams here.
WordVectors seen_words(const Model& model) {
  WordVectors vectors = model.file.vectors;
  vectors.set_ngrams(nullptr);
  return vectors;
}

auto score_analogies(const Model& model, std::vector<std::array<std::string, 4>> questions,
                     Index restrict, bool ignores_case) {
  const Unlock unlock;
  return score(seen_words(model), models::Analogies{{{"", std::move(questions)}}}, restrict,
               ignores_case)
      .verdicts;
}

auto score_pairs(const Model& model,
                 const std::vector<std::tuple<std::string, std::string, double>>& rated,
                 Index restrict, bool ignores_case, bool counts_unknown) {
  models::WordPairs pairs;
  for (const auto& [first, second, rating] : rated) pairs.push_back({first, second, rating});
  const models::PairScore result =
      score(seen_words(model), pairs, restrict, ignores_case, counts_unknown);
  return std::tuple(result.pearson, result.spearman, result.answered);
}

std::string score_sessions(const Model& model, const Words& files, const nb::object& records,
                           bool are_texts) {
  Iterated corpus(records, are_texts);
  const Unlock unlock;
  const auto pipeline = model.file.model ? models::read_pipeline(*model.file.model) : std::nullopt;
  models::CorpusOptions source = models::Sessions::source_like(model.file);
  source.path = files;
  if (files.empty()) {
    source.group_by.reset();
    source.column = source.order_by = {};
  }
  return models::Sessions(source, pipeline.value_or(models::Pipeline()).phrases, corpus.supply())
      .score(model.file)
      .to_json()
      .dump();
}

}  // namespace

void bind_vectors(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Model>(module, "Model")
      .def_static("from_arrays", from_arrays)
      .def_static("from_bytes", from_bytes)
      .def_static("load", load, "path"_a, "limit"_a.none())
      .def("to_bytes", to_bytes)
      .def("save", save)
      .def("save_word2vec", save_word2vec)
      .def("words", words_of)
      .def("values", [](const Model& model) { return matrix_of(model.file.vectors); })
      .def("counts",
           [](const Model& model) {
             const auto counts =
                 model.file.vectors.vocabulary().counts().first(model.file.vectors.size());
             return std::vector(counts.begin(), counts.end());
           })
      .def("metadata", [](const Model& model) { return model.file.metadata; })
      .def("has_ngrams", [](const Model& model) { return model.file.vectors.ngrams() != nullptr; })
      .def("build",
           [](const Model& model, const std::string& word) {
             const auto& ngrams = model.file.vectors.ngrams();
             return ngrams ? ngrams->build(word) : std::nullopt;
           })
      .def("forget_lengths", [](Model& model) { model.scales.clear(); })
      .def("nearest", nearest)
      .def("embed", embed)
      .def("predict", predict, "parts"_a, "count"_a, "among"_a.none())
      .def("generate", generate)
      .def("score_analogies", score_analogies)
      .def("score_pairs", score_pairs)
      .def("score_sessions", score_sessions, "files"_a, "records"_a.none(), "are_texts"_a);
}

}  // namespace python
