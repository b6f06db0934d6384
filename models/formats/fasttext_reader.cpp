// fastText's .bin: its settings, its words, a table of the words' and the n-grams' rows, and an
// output table.
#include <cstring>
#include <nlohmann/json.hpp>

#include "models/formats/readers.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/io/fields.hpp"

namespace models {
namespace {
using nn::Index;

// Files from before May 2017 lack this mark, a version, and all that quantising needs.
constexpr std::string_view fasttext_mark = "\xba\x16\x4f\x2f";

class Cursor {
 public:
  Cursor(std::string_view bytes, std::string name) : rest_(bytes), name_(std::move(name)) {}

  [[noreturn]] void fail(std::string_view cause) const {
    throw nn::Error("cannot read {}: {}", name_, cause);
  }

  std::string_view take(std::size_t count) {
    if (count > rest_.size())
      throw nn::CutShort("cannot read {}: it is a fastText model that was cut short", name_);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class Number>
  Number number() {
    Number value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string word() {
    std::string text(take(rest_.find('\0')));
    take(1);
    return text;
  }

  nn::Tensor matrix(Index dimensions) {
    const auto rows = number<std::int64_t>();
    if (number<std::int64_t>() != dimensions || rows < 0 || rows > 2 * most_vector_words)
      fail("it is a fastText model whose tables do not fit its settings");
    const std::string_view bytes = take(rows * dimensions * 4);
    nn::Tensor table = nn::Tensor::uninitialized({rows, dimensions});
    std::ranges::copy(bytes, reinterpret_cast<char*>(table.edit().data()));
    return table;
  }

 private:
  std::string_view rest_;
  std::string name_;
};

void check_fasttext_version(Cursor& file) {
  file.take(fasttext_mark.size());
  if (const auto version = file.number<std::int32_t>(); version != 11 && version != 12)
    file.fail(
        fmt::format("it is a fastText model of version {}, and only 11 and 12 are known", version));
}

nn::Json read_fasttext_settings(Cursor& file) {
  nn::Json settings;
  for (const char* name : {"dim", "ws", "epoch", "minCount", "neg", "wordNgrams", "loss", "model",
                           "bucket", "minn", "maxn", "lrUpdateRate"})
    settings[name] = file.number<std::int32_t>();
  settings["t"] = file.number<double>();
  if (settings["dim"] < 1 || settings["dim"] > most_vector_dimensions || settings["maxn"] > 1000)
    file.fail("it is a fastText model whose settings are out of range");
  return settings;
}

// Passes over the labels, which have no vectors, and the list of what pruning kept.
Vocabulary read_fasttext_words(Cursor& file, nn::Json& settings, bool is_marked) {
  const auto entries = file.number<std::int32_t>();
  file.take(8);
  settings["tokens"] = file.number<std::int64_t>();
  const auto pruned = is_marked ? file.number<std::int64_t>() : 0;
  std::vector<std::string> words;
  std::vector<Index> counts;
  for (std::int32_t i = 0; i < entries; ++i) {
    std::string word = file.word();
    const auto count = file.number<std::int64_t>();
    if (const bool is_label = file.number<char>() != 0; is_label) continue;
    words.push_back(std::move(word));
    counts.push_back(std::max<Index>(count, 0));
  }
  file.take(8 * std::clamp<Index>(pruned, 0, most_vector_words));
  return Vocabulary(std::move(words), std::move(counts));
}

}  // namespace

bool is_fasttext(std::string_view start) {
  if (start.starts_with(fasttext_mark)) return true;
  std::array<std::int32_t, 2> first{};  // Its dimensions and its window.
  if (start.size() >= sizeof first) std::memcpy(first.data(), start.data(), sizeof first);
  return first[0] >= 1 && first[0] <= 4096 && first[1] >= 1 && first[1] <= 4096;
}

TrainedModel read_fasttext(std::string_view bytes, const std::string& name) {
  Cursor file(bytes, name);
  const bool is_marked = bytes.starts_with(fasttext_mark);
  if (is_marked) check_fasttext_version(file);
  nn::Json settings = read_fasttext_settings(file);
  const Vocabulary words = read_fasttext_words(file, settings, is_marked);
  constexpr int supervised = 3;
  if (is_marked && file.number<char>() != 0)
    file.fail("it is a quantised fastText model (.ftz); use the .bin that it was made from");
  if (settings["model"] == supervised)
    file.fail(
        "it is a supervised fastText model, a classifier; use the .vec file that comes with it");
  const auto width = settings["dim"].get<Index>();
  const auto input = file.matrix(width);
  if (is_marked) file.take(1);
  const auto output = file.matrix(width);
  if (words.size() == 0 || input.rows() != words.size() + settings["bucket"].get<Index>() ||
      settings["bucket"] < 0)
    file.fail("it is a fastText model whose tables do not fit its words");

  TrainedModel model =
      from_hashed_table(words, input, {settings["minn"].get<int>(), settings["maxn"].get<int>()});
  if (!nn::kernels::all_finite(model.vectors.values()))
    file.fail("it is a fastText model with values that are not finite numbers");
  model.fasttext = {settings.dump(), input.row_range(0, words.size()), output};
  model.origin.format = "fastText model";
  return model;
}

}  // namespace models
