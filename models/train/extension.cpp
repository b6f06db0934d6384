#include "models/train/extension.hpp"

#include <algorithm>
#include <numeric>

#include "models/model/ngram_vectors.hpp"
#include "models/query/neighbours.hpp"

namespace models {
namespace {

// Whatever the context, a word's best score is the log of its odds of being real and not noise.
std::vector<double> usual_scores(const Task& task) {
  const WindowGenerator generator(task.corpus, task.config);
  const std::vector<Index> noise_counts = task.corpus.noise_counts();
  std::vector<double> real;
  std::vector<double> noise;
  for (Id id = 0; id < task.words(); ++id) {
    real.push_back(static_cast<double>(task.corpus.counts()[id]) * generator.share_kept(id));
    noise.push_back(
        noise_counts[id] > 0 ? std::pow(noise_counts[id], *task.config.model.noise_exponent) : 0);
  }
  const double scale =
      std::reduce(noise.begin(), noise.end()) / std::reduce(real.begin(), real.end());
  std::vector<double> scores(real.size(), -std::log(*task.config.model.negatives));
  for (std::size_t id = 0; id < scores.size(); ++id)
    scores[id] += real[id] > 0 ? std::log(scale * real[id] / noise[id]) : 0;
  return scores;
}

}  // namespace

RateScales rates_by_evidence(const Task& task, Index uncounted_words) {
  const Corpus& corpus = task.corpus;
  // A corpus has some 200 tokens for each word with a vector, and published ones are seldom small.
  const double unseen_tokens = std::max(200 * static_cast<double>(uncounted_words), 1e7);
  const double unseen_per_token = unseen_tokens / static_cast<double>(corpus.tokens().kept);
  // At the full rate, a hundred steps take a word most of the way to where the new text would put
  // it.
  const double way_per_use = static_cast<double>(*task.config.training.epochs) / 100;

  RateScales rate_scales{std::vector<float>(task.words()), std::vector<float>(task.words())};
  for (Id id = 0; id < task.words(); ++id) {
    const auto now = static_cast<double>(corpus.counts()[id]);
    if (now == 0) continue;
    const double before = std::max(static_cast<double>(corpus.vocabulary().count(id)) - now, 0.0) +
                          (id < uncounted_words ? now * unseen_per_token : 0);
    // The new share of the evidence; or less, for an input row that has steps enough to go further.
    // Output rows must follow how common words are in the new text, or all new words would learn
    // just that.
    rate_scales.input[id] =
        static_cast<float>(now / (now + before * std::max(now * way_per_use, 1.0)));
    rate_scales.output[id] = static_cast<float>(now / (now + before));
  }
  return rate_scales;
}

RowSummary::RowSummary(const nn::Tensor& table, Index rows, const Corpus& corpus) {
  std::vector<double> sum(table.columns());
  double squares = 0;
  double total = 0;
  for (Index id = 0; id < rows; ++id) {
    const double weight = std::sqrt(static_cast<double>(corpus.counts()[id])) + 1e-6;
    total += weight;
    for (Index d = 0; const double value : table.row(id)) {
      sum[d++] += weight * value;
      squares += weight * value * value;
    }
  }
  for (const double value : sum) mean.push_back(static_cast<float>(value / total));
  length = std::sqrt(squares / total);
}

// Every context has about the same part along the mean, which so serves as a bias: most words are
// not expected. Across the mean, an output row points the way of its input row.
void guess_output_rows(const Task& task, const Network& network, Index rows,
                       const RowSummary& inputs, double self_score) {
  constexpr double spread = 2.5;  // Scores vary, and the few high ones make up most of the odds.
  const std::vector<double> usual = usual_scores(task);
  const auto dot = [](std::span<const float> a, std::span<const float> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const nn::Tensor table = network.input_table.weight.value();
  const double square = inputs.length * inputs.length;
  // The second term is for vectors that were centred, and have no mean to speak of.
  const double mean_square = dot(inputs.mean, inputs.mean) + 0.003 * square;
  float* output = network.output_table.weight.edit().data();
  for (Index id = 0; id < network.output_table.weight.shape()[0]; ++id) {
    const double likeness = id < rows ? self_score / square : 0;
    const double along =
        (usual[id] - spread - likeness * dot(table.row(id), inputs.mean)) / mean_square;
    for (Index d = 0; const float value : table.row(id))
      *output++ = static_cast<float>(likeness * value + along * inputs.mean[d++]);
  }
}

void spread_over_ngrams(const Subwords& subwords, const WordVectors& old, const nn::Variable& table,
                        std::vector<float>& rate_scales) {
  const nn::Entries& bags = subwords.bags;
  const Index words = std::ssize(rate_scales);
  const Index width = old.dimensions();
  const std::span<float> values = table.edit();
  const auto row = [&](Index id) { return values.subspan(id * width, width); };
  rate_scales.resize(table.shape()[0], std::ranges::max(rate_scales));

  // An n-gram starts from its old row, or else from the mean of its old words.
  std::vector<float> met(rate_scales.size());
  for (Index word = 0; word < old.size(); ++word) {
    for (Index i = bags.starts[word] + 1; i < bags.starts[word + 1]; ++i) {
      const Id id = bags.columns[i];
      rate_scales[id] = std::min(rate_scales[id], rate_scales[word]);
      const float pull = 1 / ++met[id];
      for (Index d = 0; d < width; ++d) row(id)[d] += pull * (row(word)[d] - row(id)[d]);
    }
  }
  for (Index id = 0; old.ngrams() && id < subwords.ngrams.size(); ++id) {
    if (const auto known = old.ngrams()->own_row(subwords.ngrams.word(id)))
      std::ranges::copy(*known, row(words + id).begin());
  }

  // A word's own row makes up the difference.
  for (Index word = 0; word < old.size(); ++word) {
    for (Index i = bags.starts[word] + 1; i < bags.starts[word + 1]; ++i) {
      for (Index d = 0; d < width; ++d) row(word)[d] -= bags.weights[i] * row(bags.columns[i])[d];
    }
    for (float& value : row(word)) value /= bags.weights[bags.starts[word]];
  }
}

OldVectors::OldVectors(const WordVectors& vectors, const Corpus& corpus) : old_(vectors) {
  for (Index row = 0; row < vectors.size(); ++row) {
    if (corpus.counts()[row] == 0) absent_.push_back(row);
    if (corpus.counts()[row] > 0 && unit_scale(vectors.row(row)) > 0) rows_.push_back(row);
  }
}

void OldVectors::restore_absent(nn::Tensor& now) const {
  if (now.columns() != old_.dimensions()) return;
  for (const Index row : absent_) {
    if (nn::bytes_of(now.row(row)) != nn::bytes_of(old_.row(row)))
      std::ranges::copy(old_.row(row), now.edit().begin() + row * now.columns());
  }
}

std::vector<Measure> OldVectors::movement(const WordVectors& now) const {
  if (rows_.empty() || now.dimensions() != old_.dimensions()) return {};
  std::vector<double> cosines;
  for (const Index row : rows_) cosines.push_back(cosine(old_.row(row), now.row(row)));
  const double mean =
      std::reduce(cosines.begin(), cosines.end()) / static_cast<double>(cosines.size());
  const auto least = std::ranges::min_element(cosines);
  return {
      {"old_words_similarity", mean,
       fmt::format("the matched words keep a mean cosine of {:.3f} to their old vectors", mean)},
      {"least_old_word_similarity", *least,
       fmt::format("and \"{:.30}\" the least: {:.3f}", now.word(rows_[least - cosines.begin()]),
                   *least)}};
}

}  // namespace models
