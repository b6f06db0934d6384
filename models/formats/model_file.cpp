#include "models/formats/model_file.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "models/formats/load.hpp"
#include "models/model/ngram_vectors.hpp"
#include "nn/base/error.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/eigen.hpp"

namespace models {
namespace {
using nn::Index;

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

}  // namespace

void add_words(nn::Safetensors& file, const std::string& name, const Vocabulary& vocabulary,
               Index count) {
  std::vector<char> bytes;
  std::vector<Index> offsets{0};
  for (const auto& word : vocabulary.words().first(count)) {
    bytes.insert(bytes.end(), word.begin(), word.end());
    offsets.push_back(std::ssize(bytes));
  }
  const auto counts = vocabulary.counts().first(count);
  file.add(name + "/bytes", std::move(bytes));
  file.add(name + "/offsets", std::move(offsets));
  file.add(name + "/counts", std::vector<Index>(counts.begin(), counts.end()));
}

Vocabulary read_words(const nn::Safetensors& file, const std::string& name) {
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

void add_vocabulary(nn::Safetensors& file, const Vocabulary& vocabulary) {
  add_words(file, "vocabulary", vocabulary, vocabulary.size());
}

Vocabulary read_vocabulary(const nn::Safetensors& file) { return read_words(file, "vocabulary"); }

void add_network_vocabulary(nn::Safetensors& file, const Vocabulary& vocabulary) {
  add_words(file, "network_vocabulary", vocabulary, vocabulary.size());
}

Vocabulary read_network_vocabulary(const nn::Safetensors& file) {
  return read_words(
      file, file.arrays.contains("network_vocabulary/bytes") ? "network_vocabulary" : "vocabulary");
}

void add_vectors(nn::Safetensors& file, const WordVectors& vectors) {
  add_words(file, "vocabulary", vectors.vocabulary(), vectors.size());
  file.add("vectors", vectors.values(), {vectors.size(), vectors.dimensions()});
  file.metadata["vectors"] = "vectors";
  if (vectors.ngrams()) add_ngrams(file, *vectors.ngrams());
}

WordVectors read_vectors(const nn::Safetensors& file) {
  if (!file.metadata.contains("vectors")) {
    throw nn::Error("{} is a safetensors file, but its metadata names no \"vectors\" of words",
                    file.source);
  }
  const auto& name = file.text("vectors");
  const std::string dtype = file.arrays.contains(name) ? file.arrays.at(name).dtype : "F32";
  const auto& shape = file.array(name, dtype).shape;
  auto vocabulary = read_vocabulary(file);
  if (shape.size() != 2 || shape[0] != vocabulary.size() || shape[0] < 1 || shape[1] < 1 ||
      shape[1] > most_vector_dimensions) {
    throw nn::Error("cannot read {}: {} is not one row of 1 to {} values for each of its {} words",
                    file.source, name, most_vector_dimensions, vocabulary.size());
  }
  const auto owner = std::make_shared<const decltype(file.keep)>(file.keep);
  WordVectors vectors =
      dtype == "F32"
          ? WordVectors(std::move(vocabulary), file.values<float>(name), shape[1], owner)
          : WordVectors::owning(std::move(vocabulary),
                                as_floats(file.array(name, dtype).bytes, dtype), shape[1]);
  check_finite(vectors, file.source);
  vectors.set_ngrams(read_ngrams(file, vectors.dimensions()));
  return vectors;
}

std::vector<float> as_floats(std::string_view bytes, const std::string& dtype) {
  if (dtype == "F16") return widened<Eigen::half>(bytes);
  if (dtype == "BF16") return widened<Eigen::bfloat16>(bytes);
  if (dtype == "F32") return widened<float>(bytes);
  if (dtype == "F64") return widened<double>(bytes);
  throw nn::Error("vectors must be F16, BF16, F32 or F64, not {:.20}", dtype);
}

}  // namespace models
