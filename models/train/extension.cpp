#include "models/train/extension.hpp"

#include <algorithm>
#include <numeric>

#include "models/types/vector_source.hpp"

namespace models {
namespace {

// Whatever the context, a word's best score is the log of its odds of being real and not noise.
std::vector<double> usual_scores(const Task& task) {
  const WindowGenerator generator(task.corpus, task.config);
  const std::vector<Index> noise_counts =
      task.corpus.noise_counts(*task.config.model.noise_exponent);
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
  // it. An item needs only thirty, with its many negative samples.
  const double way_per_use =
      static_cast<double>(*task.config.training.epochs) / (corpus.adds_events() ? 30 : 100);

  RateScales rate_scales{std::vector<float>(task.words()), std::vector<float>(task.words())};
  for (Id id = 0; id < task.words(); ++id) {
    const auto now = static_cast<double>(corpus.counts()[id]);
    if (now == 0) continue;
    const double before = std::max(static_cast<double>(corpus.vocabulary().count(id)) - now, 0.0) +
                          (id < uncounted_words ? now * unseen_per_token : 0);
    // An output row learns at now / (now + before), the new share of its evidence. It must follow
    // how common its word is in the new text, or all new words would learn just that. A frequent
    // word's input row takes so many steps that it would go all the way even so, and is slowed
    // further.
    rate_scales.input[id] =
        static_cast<float>(now / (now + before * std::max(now * way_per_use, 1.0)));
    // An item's output row has less to follow, since the noise does.
    rate_scales.output[id] =
        corpus.adds_events() ? rate_scales.input[id] : static_cast<float>(now / (now + before));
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

// The output row of a word with the input row x is a · x + b · mean. The first term makes the word
// score high in its own company. Every context has about the same product with the mean, so the
// second acts as a bias, and b is chosen so that the word's score in an average context is its
// usual one.
void guess_output_rows(const Task& task, const Network& network, Index rows,
                       const RowSummary& inputs) {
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
    const double likeness = id < rows ? *network.self_score / square : 0;
    const double along =
        (usual[id] - spread - likeness * dot(table.row(id), inputs.mean)) / mean_square;
    for (Index d = 0; const float value : table.row(id))
      *output++ = static_cast<float>(likeness * value + along * inputs.mean[d++]);
  }
}

void spread_over_ngrams(const Bags& bags, const TrainedModel& old, const Network& network,
                        std::vector<float>& rate_scales) {
  const nn::Entries& all = bags.of_words();
  const Index width = old.vectors.dimensions();
  const std::span<float> values = network.input_table.weight.edit();
  const auto row = [&](Index id) { return values.subspan(id * width, width); };
  rate_scales.resize(bags.rows(), std::ranges::max(rate_scales));

  // An n-gram starts from its old row, or else from the mean of its old words.
  std::vector<float> met(bags.rows());
  for (Index word = 0; word < old.vectors.size(); ++word) {
    for (Index i = all.starts[word] + 1; i < all.starts[word + 1]; ++i) {
      const Id id = all.columns[i];
      rate_scales[id] = std::min(rate_scales[id], rate_scales[word]);
      const float pull = 1 / ++met[id];
      for (Index d = 0; d < width; ++d) row(id)[d] += pull * (row(word)[d] - row(id)[d]);
    }
  }
  const Ngrams& ngrams = bags.ngrams();
  for (Id id = 0; old.ngrams && id < ngrams.size(); ++id) {
    std::optional<Id> known;
    if (ngrams.buckets == 0) known = old.ngrams->ngrams.find(ngrams.listed.word(id));
    if (ngrams.buckets > 0 && ngrams.buckets == old.ngrams->ngrams.buckets) known = id;
    if (known) std::ranges::copy(old.ngrams->rows.row(*known), row(bags.words() + id).begin());
  }

  const auto tables = WordTables::of(network, bags, VectorSource::input);
  for (Id word = 0; word < old.vectors.size(); ++word) tables.set_vector(word, row(word));
}

}  // namespace models
