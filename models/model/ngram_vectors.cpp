#include "models/model/ngram_vectors.hpp"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "models/formats/model_file.hpp"
#include "models/io/unicode.hpp"
#include "nn/base/error.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/io/fields.hpp"

namespace models {
namespace {
using nn::Index;

// FNV-1a, except that fastText widens each byte with its sign.
std::uint32_t fasttext_hash(std::string_view text) {
  std::uint32_t hash = 2166136261;
  for (const char byte : text) {
    const std::uint32_t bits = static_cast<unsigned char>(byte);
    hash = (hash ^ (bits < 0x80 ? bits : bits | 0xffffff00)) * 16777619;
  }
  return hash;
}

void add_ngram_row(const NgramVectors& table, Index row, std::span<float> sum) {
  const char* const from = table.bytes.data() + row * 4 * table.dimensions;
  for (std::size_t d = 0; d < sum.size(); ++d) {
    float value = 0;
    std::memcpy(&value, from + 4 * d, sizeof value);
    sum[d] += value;
  }
}

}  // namespace

Index NgramVectors::add_rows(std::string_view word, std::span<float> sum) const {
  if (size() == 0) return 0;
  Index count = 0;
  for (const std::string& ngram : ngrams_of(word, lengths)) {
    const Index row = ngrams ? ngrams->find(ngram).value_or(-1) : fasttext_hash(ngram) % size();
    if (row < 0) continue;
    add_ngram_row(*this, row, sum);
    ++count;
  }
  return count;
}

std::optional<std::vector<float>> NgramVectors::build(std::string_view word) const {
  if (word.empty()) return std::nullopt;
  std::vector<float> sum(dimensions);
  const Index count = add_rows(lowercase ? normalize(word, true) : std::string(word), sum);
  if (std::ranges::count(sum, 0) == dimensions || !nn::kernels::all_finite(sum))
    return std::nullopt;
  for (float& value : sum) value /= static_cast<float>(count);
  return sum;
}

std::optional<std::vector<float>> NgramVectors::own_row(std::string_view ngram) const {
  const auto row = ngrams ? ngrams->find(ngram) : std::nullopt;
  if (!row) return std::nullopt;
  std::vector<float> values(dimensions);
  add_ngram_row(*this, *row, values);
  return values;
}

void add_ngrams(nn::Safetensors& file, const NgramVectors& ngrams) {
  std::string table = "ngrams/vectors";
  for (const auto& [name, array] : file.arrays) {
    if (array.bytes.end() == ngrams.bytes.end() && array.bytes.size() > ngrams.bytes.size())
      table = name;
  }
  file.arrays.try_emplace(
      table, nn::Safetensors::Array{"F32", {ngrams.size(), ngrams.dimensions}, ngrams.bytes});
  file.keep.push_back(ngrams.owner);
  if (ngrams.ngrams) add_words(file, "ngrams", *ngrams.ngrams, ngrams.ngrams->size());
  file.metadata["ngrams"] = nn::Json{
      {"shortest", ngrams.lengths.shortest},
      {"longest", ngrams.lengths.longest},
      {"lowercase", ngrams.lowercase},
      {"table", table},
      {"rows", ngrams.size()}}.dump();
}

std::shared_ptr<const NgramVectors> read_ngrams(const nn::Safetensors& file, Index dimensions) {
  if (!file.metadata.contains("ngrams")) return nullptr;
  NgramVectors result{{},         {}, false,
                      dimensions, {}, std::make_shared<const decltype(file.keep)>(file.keep)};
  std::string table;
  Index rows = 0;
  nn::read_fields(
      nn::parse_json(file.text("ngrams"), file.source),
      [&](nn::Fields& fields) {
        fields("shortest", result.lengths.shortest, {.min = 0});
        fields("longest", result.lengths.longest, {.min = 0, .max = 1000});
        fields("lowercase", result.lowercase);
        fields("table", table);
        fields("rows", rows, {.min = 0});
      },
      "ngrams");
  if (file.arrays.contains("ngrams/bytes")) result.ngrams = read_words(file, "ngrams");
  const nn::Safetensors::Array& array = file.array(table, "F32");
  if (array.shape.size() != 2 || array.shape[0] < rows || array.shape[1] != dimensions ||
      (result.ngrams && result.ngrams->size() != rows))
    throw nn::Error("cannot read {}: {} does not end in a row for each n-gram", file.source, table);
  result.bytes = array.bytes.substr((array.shape[0] - rows) * 4 * dimensions);
  return std::make_shared<const NgramVectors>(std::move(result));
}

}  // namespace models
