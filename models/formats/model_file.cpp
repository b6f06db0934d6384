#include "models/formats/model_file.hpp"

#include <atomic>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

#include "models/formats/load.hpp"
#include "models/text/stop_words.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/eigen.hpp"

namespace models {
namespace {

void check_finite(const WordVectors& vectors, const std::string& source) {
  std::atomic<bool> finite = true;
  nn::parallel_ranges(std::ssize(vectors.values()), 1, [&](Index first, Index last) {
    if (!nn::kernels::all_finite(vectors.values().subspan(first, last - first))) finite = false;
  });
  if (finite) return;
  Index row = 0;
  while (nn::kernels::all_finite(vectors.row(row))) ++row;
  throw nn::Error("cannot read {}: row {} (\"{:.100}\") has a value that is not a finite number",
                  source, row + 1, vectors.word(row));
}

template <class Number>
std::vector<float> widened(std::string_view bytes) {
  std::vector<float> values(bytes.size() / sizeof(Number));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Number number{};
    std::memcpy(static_cast<void*>(&number), &bytes[i * sizeof number], sizeof number);
    values[i] = static_cast<float>(number);
  }
  return values;
}

// Adds a table, unless a weight has those very values, or ends in them.
// Returns the name of the array that has it.
std::string add_table(nn::Safetensors& file, const std::string& name, std::span<const float> values,
                      Index width, bool may_be_part) {
  const std::string_view bytes = nn::bytes_of(values);
  for (const auto& [other, array] : file.arrays) {
    const bool fits =
        other.starts_with("weights/") && array.shape.size() == 2 && array.shape[1] == width;
    if (fits && (may_be_part ? array.bytes.ends_with(bytes) : array.bytes == bytes)) return other;
  }
  file.add(name, values, {std::ssize(values) / width, width});
  return name;
}

WordVectors read_vectors(const nn::Safetensors& file) {
  const auto& name = file.text("vectors");
  const std::string dtype = file.arrays.contains(name) ? file.arrays.at(name).dtype : "F32";
  const auto& shape = file.array(name, dtype).shape;
  auto vocabulary = read_vocabulary(file);
  if (shape.size() != 2 || shape[0] != vocabulary.size() || shape[0] < 1 || shape[1] < 1 ||
      shape[1] > most_vector_dimensions) {
    throw nn::Error("cannot read {}: {} is not one row of 1 to {} values for each of its {} words",
                    file.source, name, most_vector_dimensions, vocabulary.size());
  }
  if (dtype == "F32") return {std::move(vocabulary), nn::shared_tensor(file, name)};
  return WordVectors::owning(std::move(vocabulary), as_floats(file.array(name, dtype).bytes, dtype),
                             shape[1]);
}

void add_ngrams(nn::Safetensors& file, const NgramVectors& vectors, bool lowercase) {
  const auto& [ngrams, rows] = vectors;
  if (ngrams.buckets == 0) add_vocabulary(file, ngrams.listed, "ngrams");
  file.metadata["ngrams"] = nn::Json{
      {"shortest", ngrams.lengths.shortest},
      {"longest", ngrams.lengths.longest},
      {"lowercase", lowercase},
      {"table", add_table(file, "ngrams/vectors", rows.values(), rows.columns(), true)},
      {"rows", ngrams.size()}}.dump();
}

NgramVectors read_ngrams(const nn::Safetensors& file, Index dimensions) {
  Ngrams ngrams;
  bool lowercase = false;  // The pipeline says so too.
  std::string name;
  Index rows = 0;
  nn::read_fields(
      nn::parse_json(file.text("ngrams"), file.source),
      [&](nn::Fields& fields) {
        fields("shortest", ngrams.lengths.shortest, {.min = 0});
        fields("longest", ngrams.lengths.longest, {.min = 0, .max = 1000});
        fields("lowercase", lowercase);
        fields("table", name);
        fields("rows", rows, {.min = 0});
      },
      "ngrams");
  if (file.arrays.contains("ngrams/bytes")) {
    ngrams.listed = read_vocabulary(file, "ngrams");
  } else {
    ngrams.buckets = rows;
  }
  const nn::Tensor table = nn::shared_tensor(file, name);
  if (table.rank() != 2 || table.rows() < rows || table.columns() != dimensions ||
      ngrams.size() != rows)
    throw nn::Error("cannot read {}: {} does not end in a row for each n-gram", file.source, name);
  return {ngrams, table.row_range(table.rows() - rows, rows)};
}

std::string text_or_empty(const nn::Safetensors& file, const std::string& key) {
  return file.metadata.contains(key) ? file.text(key) : "";
}

void add_network(nn::Safetensors& file, const TrainedNetwork& network, const Vocabulary& words) {
  network.graph.store(file);
  if (!std::ranges::equal(network.vocabulary.words(), words.words()))
    add_vocabulary(file, network.vocabulary, "network_vocabulary");
  file.metadata["config"] = network.config;
  file.metadata["run"] = network.summary;
  file.metadata["corpus"] = network.corpus;
  if (!network.caveat.empty()) file.metadata["caveat"] = network.caveat;
  if (network.uncounted_words > 0)
    file.metadata["uncounted_words"] = std::to_string(network.uncounted_words);
  if (!network.is_trained) file.metadata["untrained"] = "true";
  if (network.labels.size() > 0) add_vocabulary(file, network.labels, "labels");
  if (const Terms& terms = network.terms; !terms.weights.empty()) {
    file.add("terms/pairs", terms.pairs(), {std::ssize(terms.pairs())});
    file.add<float>("terms/weights", terms.weights, {std::ssize(terms.weights)});
  }
}

Terms read_terms(const nn::Safetensors& file, Index words) {
  if (!file.arrays.contains("terms/pairs")) return {};
  const auto pairs = file.values<Terms::Pair>("terms/pairs");
  const auto weights = file.values<float>("terms/weights");
  if (std::ssize(weights) != words + std::ssize(pairs))
    throw nn::Error("cannot read {}: terms/weights is not one for each word and pair", file.source);
  Terms terms(words, {pairs.begin(), pairs.end()});
  terms.weights.assign(weights.begin(), weights.end());
  return terms;
}

TrainedNetwork read_network(const nn::Safetensors& file, const Vocabulary& words) {
  const bool has_more_words = file.arrays.contains("network_vocabulary/bytes");
  const Vocabulary own = has_more_words ? read_vocabulary(file, "network_vocabulary") : words;
  return {.graph = nn::GraphState::read(file),
          .vocabulary = own,
          .config = file.text("config"),
          .summary = file.text("run"),
          .corpus = text_or_empty(file, "corpus"),
          .caveat = text_or_empty(file, "caveat"),
          .uncounted_words = std::atoll(text_or_empty(file, "uncounted_words").c_str()),
          .is_trained = !file.metadata.contains("untrained"),
          .labels =
              file.arrays.contains("labels/bytes") ? read_vocabulary(file, "labels") : Vocabulary(),
          .terms = read_terms(file, own.size())};
}

// A model's pipeline in its file. docs/formats.md has the layout.
std::string phrases_name(std::size_t pass) { return fmt::format("phrases/{}", pass); }

// Format 1 has the stop words only in its config, and the phrases only as words.
void recover(const nn::Safetensors& file, Pipeline& pipeline) {
  CorpusOptions options;
  nn::read_fields(
      nn::parse_json(file.text("config"), file.source).at("corpus"),
      [&](nn::Fields& fields) { options.fields(fields); }, "corpus");
  pipeline.unit = options.unit;
  if (!options.stop_file()) pipeline.stop_words = stop_tokens(options);
  if (options.phrases.passes.value_or(0) == 0) return;
  Phrases pairs;
  for (const std::string& word : read_vocabulary(file).words()) {
    for (std::size_t at = 0; (at = word.find('_', at + 1)) != std::string::npos;)
      pairs.emplace(word.substr(0, at), word.substr(at + 1));
  }
  pipeline.phrases.assign(*options.phrases.passes, pairs);
}

void add_pipeline(nn::Safetensors& file, const Pipeline& pipeline) {
  TokenizerOptions tokenizer = pipeline.tokenizer;
  tokenizer.lowercase = tokenizer.lowercases();
  file.metadata["tokenizer"] =
      nn::write_fields([&](nn::Fields& fields) { tokenizer.fields(fields); }).dump();
  file.metadata["stop_words"] = nn::Json(pipeline.stop_words).dump();
  if (pipeline.unit == TextUnit::sentence) file.metadata["unit"] = "sentence";
  for (std::size_t pass = 0; pass < pipeline.phrases.size(); ++pass) {
    std::string lines;
    for (const auto& [first, second] : pipeline.phrases[pass])
      lines += fmt::format("{}\t{}\n", first, second);
    file.add(phrases_name(pass), std::vector(lines.begin(), lines.end()));
  }
}

Pipeline read_pipeline(const nn::Safetensors& file) {
  Pipeline pipeline{.tokenizer = {.kind = TokenizerKind::unicode}};
  nn::read_fields(
      nn::parse_json(file.text("tokenizer"), "the model's tokenizer"),
      [&](nn::Fields& fields) { pipeline.tokenizer.fields(fields); }, "tokenizer");
  if (!file.metadata.contains("stop_words")) {
    if (file.metadata.contains("config")) recover(file, pipeline);
    return pipeline;
  }
  nn::parse_json(file.text("stop_words"), "the model's stop words").get_to(pipeline.stop_words);
  if (file.metadata.contains("unit")) pipeline.unit = TextUnit::sentence;
  while (file.arrays.contains(phrases_name(pipeline.phrases.size()))) {
    std::istringstream lines(
        std::string(file.array(phrases_name(pipeline.phrases.size()), "U8").bytes));
    Phrases& pairs = pipeline.phrases.emplace_back();
    for (std::string first, second;
         std::getline(lines, first, '\t') && std::getline(lines, second);)
      pairs.emplace_hint(pairs.end(), first, second);
  }
  return pipeline;
}

}  // namespace

nn::Safetensors to_model_file(const TrainedModel& model) {
  nn::Safetensors file;
  const auto file_model = std::make_shared<const TrainedModel>(model);
  file.keep.push_back(file_model);
  const WordVectors& vectors = model.vectors;
  const Vocabulary words = vectors.vocabulary().first(vectors.size());
  add_vocabulary(file, words);
  if (model.network) add_network(file, *file_model->network, words);
  file.metadata["vectors"] =
      add_table(file, "vectors", vectors.values(), vectors.dimensions(), false);
  if (model.pipeline) add_pipeline(file, *model.pipeline);
  if (model.ngrams)
    add_ngrams(file, *model.ngrams, model.pipeline && model.pipeline->tokenizer.lowercases());
  if (model.fasttext) {
    file.metadata["fasttext"] = model.fasttext->settings;
    nn::store_tensor(file, "fasttext/input", model.fasttext->own_rows);
    nn::store_tensor(file, "fasttext/output", model.fasttext->output);
  }
  if (!model.python_notes.empty()) file.metadata["python"] = model.python_notes;
  return file;
}

std::string python_notes_in(const nn::Safetensors& file) { return text_or_empty(file, "python"); }

TrainedModel read_model(const nn::Safetensors& file, bool checks_values) {
  if (!is_model_file(file))
    throw nn::Error("{} is a safetensors file, but its metadata names no \"vectors\" of words",
                    file.source);
  const auto has = [&](const char* key) { return file.metadata.contains(key); };
  TrainedModel model(read_vectors(file));
  if (checks_values) check_finite(model.vectors, file.source);
  if (has("tokenizer")) model.pipeline = read_pipeline(file);
  if (has("ngrams")) model.ngrams = read_ngrams(file, model.vectors.dimensions());
  if (has("graph") && has("config")) model.network = read_network(file, model.vectors.vocabulary());
  if (has("fasttext"))
    model.fasttext = {file.text("fasttext"), nn::shared_tensor(file, "fasttext/input"),
                      nn::shared_tensor(file, "fasttext/output")};
  model.python_notes = python_notes_in(file);
  model.origin.format = "safetensors";
  return model;
}

void save_model(const TrainedModel& model, const nn::Path& path) {
  nn::OutputFile file(path);
  to_model_file(model).write(file);
  file.commit();
}

bool is_model_file(const nn::Safetensors& file) { return file.metadata.contains("vectors"); }

void add_vocabulary(nn::Safetensors& file, const Vocabulary& words, const std::string& name) {
  std::vector<char> bytes;
  std::vector<Index> offsets{0};
  for (const auto& word : words.words()) {
    bytes.insert(bytes.end(), word.begin(), word.end());
    offsets.push_back(std::ssize(bytes));
  }
  file.add(name + "/bytes", std::move(bytes));
  file.add(name + "/offsets", std::move(offsets));
  file.add(name + "/counts", std::vector<Index>(words.counts().begin(), words.counts().end()));
}

Vocabulary read_vocabulary(const nn::Safetensors& file, const std::string& name) {
  const auto bytes = file.values<char>(name + "/bytes");
  const auto offsets = file.values<Index>(name + "/offsets");
  const auto counts = file.values<Index>(name + "/counts");
  if (offsets.size() != counts.size() + 1 || std::ssize(counts) > most_vector_words) {
    throw nn::Error("cannot read {}: its vocabulary has {} offsets for {} counts", file.source,
                    offsets.size(), counts.size());
  }
  if (offsets.front() != 0 || offsets.back() != std::ssize(bytes) ||
      !std::ranges::is_sorted(offsets)) {
    throw nn::Error("cannot read {}: vocabulary/offsets does not rise from 0 to {}", file.source,
                    bytes.size());
  }
  if (std::ranges::any_of(counts, [](Index count) { return count < 0; })) {
    throw nn::Error("cannot read {}: vocabulary/counts has a negative count", file.source);
  }
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    words.emplace_back(bytes.begin() + offsets[i], bytes.begin() + offsets[i + 1]);
  }
  return Vocabulary(std::move(words), {counts.begin(), counts.end()});
}

std::vector<float> as_floats(std::string_view bytes, const std::string& dtype) {
  if (dtype == "F16") return widened<Eigen::half>(bytes);
  if (dtype == "BF16") return widened<Eigen::bfloat16>(bytes);
  if (dtype == "F32") return widened<float>(bytes);
  if (dtype == "F64") return widened<double>(bytes);
  throw nn::Error("vectors must be F16, BF16, F32 or F64, not {:.20}", dtype);
}

}  // namespace models
