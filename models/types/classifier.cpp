// Classifier: a text predicts its label.
//
//     weighted bag of words and pairs -> Dense (labels) -> softmax
//
// The bag is a sum of one-hots, each times its weight; corpus/terms.hpp makes it. So a word's row
// says how much the word speaks for each label. The config's own layers get the one-hots in order.
#include <cmath>
#include <nlohmann/json.hpp>

#include "models/io/unicode.hpp"
#include "models/model_type.hpp"

namespace models::classifier {
namespace {

using Training = TrainingConfig;

const Key<Index> length("length",
                        {.help = "A classifier with model.layers reads only so many words "
                                 "of a text. Unset: all.",
                         .min = 1,
                         .max = 1'000'000});

// A trial on nine tenths of the texts finds the epochs, unless they are given or the texts are few.
void take_epochs(Settings& settings, bool is_linear) {
  const Training given = settings.given.training;
  settings.used.training.refits = true;
  if (given.patience) settings.take(&Training::validation_split, 0.1);
  settings.take_by_size(&Training::validation_split, [=](CorpusSize size, const Config&) {
    return given.patience || (!given.epochs && size.texts >= 200) ? 0.1 : 0;
  });
  settings.take_by_size(&Training::patience, [=](CorpusSize, const Config& config) {
    const bool has_trial = !given.epochs && config.training.validation_split > 0;
    return has_trial ? std::optional<Index>(is_linear ? 1 : 3) : std::nullopt;
  });
  settings.take_by_size(&Training::epochs, [=](CorpusSize, const Config& config) {
    return config.training.patience || !is_linear ? 50 : 10;
  });
}

void take_steps(Settings& settings, bool is_linear) {
  using enum OptimizerKind;
  const auto optimizer = settings.take(&Training::optimizer, is_linear ? adagrad : lazy_adam);
  settings.take_optimizer(optimizer, 32, is_adam(optimizer) ? 0.003 : 0.5);
  if (optimizer != adagrad || !is_linear) return;
  // A step takes the mean over a batch. Adagrad's start is scaled alike, so that a rare word's
  // steps keep their size, while those of a frequent one shrink.
  const auto batch = static_cast<float>(*settings.used.training.batch_size);
  settings.used.training.initial_accumulator = 0.1F / (batch * batch);
  // Among more labels, the right one needs a larger lead for the same probability.
  settings.take_by_size(&Training::learning_rate, [](CorpusSize size, const Config&) {
    return std::round(5 * std::log2(size.labels)) / 10;
  });
}

void settings(Settings& settings) {
  const ModelConfig& given = settings.given.model;
  if (settings.take(&ModelConfig::output, Output::softmax) != Output::softmax ||
      settings.take(&ModelConfig::vectors, VectorSource::input) != VectorSource::input)
    throw nn::Error(R"(a classifier's model.output is "softmax", and its model.vectors "input")");
  settings.take(&VocabularyOptions::min_count, 1);
  settings.used.model.layers = given.layers;
  if (given.layers && length.of(given)) settings.take(length, 0);
  if (!given.layers) settings.take(&ModelConfig::pairs, true);
  if (!given.layers) settings.used.model.dimensions = given.dimensions;
  const bool is_linear = !given.layers && !given.dimensions;
  take_epochs(settings, is_linear);
  take_steps(settings, is_linear);
}

// word2vec's values can be ten times those that a new layer expects. So they are scaled down on
// their way in, and the table keeps them as they are.
Network deep_network(const Task& task, const nn::Symbol& text,
                     const std::vector<nn::Handle<>>& layers) {
  constexpr double usual_value = 0.15;
  std::optional<float> scale;
  nn::Symbol x = text;
  for (const nn::Handle<>& layer : layers) {
    x = layer(x);
    if (scale || layer->weights().empty() || task.start_length == 0) continue;
    scale = static_cast<float>(usual_value * std::sqrt(x->shape.back()) / task.start_length);
    x = x * *scale;
  }
  if (x->shape.size() > 2) x = nn::RaggedAverage()({x, text});
  const auto output = nn::Dense(task.corpus.labels().size(), "softmax").named("output");
  Network network{text, output(x), nn::CategoricalCrossEntropy()};
  network.output_table = {output->weights()[0].variable, Table::Rows::labels, true};
  network.input_scale = scale.value_or(1);
  return network;
}

// The config's layers, which must cope with texts of any length.
std::vector<nn::Handle<>> text_layers(nn::ObjectList list, bool has_length) {
  for (std::string& text : list.objects) {
    nn::Json layer = nn::Json::parse(text);
    if (layer["type"] == "Flatten" && !has_length)
      throw nn::Error("Flatten needs texts of one length: set model.length");
    if (layer["type"] == "Conv1D" && layer.emplace("padding", "same").first.value() == "valid")
      throw nn::Error(
          R"(without padding, Conv1D would not see a short text: use "same" or "causal")");
    text = layer.dump();
  }
  return listed_layers(list);
}

nn::Shape input_shape(const Task& task) {
  if (!task.config.model.layers) return {task.corpus.bags().rows()};
  return {length.of(task.config.model).value_or(nn::any_length), task.words()};
}

Network linear_network(const Task& task, const nn::Symbol& bag) {
  // Frequent words do the work of a bias.
  const auto scores =
      nn::Dense(task.corpus.labels().size(), {.use_bias = false, .kernel_initializer = "zeros"});
  return {bag, nn::Activation("softmax").named("output")(scores.named("scores")(bag)),
          nn::CategoricalCrossEntropy()};
}

Network network(const Task& task) {
  const ModelConfig& model = task.config.model;
  const nn::Symbol text = nn::Input(input_shape(task));
  Network network =
      model.layers
          ? deep_network(task, text, text_layers(*model.layers, length.of(model).has_value()))
      : model.dimensions
          ? deep_network(task, text, {nn::Embedding(*model.dimensions).named("hidden")})
          : linear_network(task, text);
  network.loss.objective = Objective::softmax;
  network.loss.of = network.output;
  std::map<std::string, std::string> spellings;
  for (const std::string& label : task.corpus.labels().words()) {
    if (const auto [first, is_new] = spellings.emplace(normalize(label, true), label); !is_new)
      network.caveat =
          fmt::format("\"{:.30}\" and \"{:.30}\" are spelt differently, so they are two labels",
                      first->second, label);
  }
  return network;
}

nn::Tensor encode(const Texts& texts, const Bags& bags, const nn::Shape& input) {
  if (input.size() == 2) return bags.terms.bags(texts);
  Index steps = std::max<Index>(input[1], 1);
  for (const std::vector<Id>& text : texts) {
    if (input[1] == nn::any_length) steps = std::max(steps, std::ssize(text));
  }
  std::vector<Id> ids(texts.size() * steps, -1);
  for (std::size_t i = 0; i < texts.size(); ++i)
    std::copy_n(texts[i].begin(), std::min(steps, std::ssize(texts[i])), &ids[i * steps]);
  return nn::one_hot(ids, bags.words()).reshaped({std::ssize(texts), steps, bags.words()});
}

nn::Dataset examples(const Task& task, Range range) {
  const Corpus& corpus = task.corpus;
  const nn::Shape input = nn::Input(input_shape(task))->shape;
  const auto batch = [&corpus, input](const Texts& texts, const std::vector<Id>& labels) {
    return nn::Batch{encode(texts, corpus.bags(), input),
                     nn::one_hot(labels, corpus.labels().size())};
  };
  // Each text is padded to the longest of its batch. So a batch takes texts of similar length,
  // out of those of 16 batches.
  const Index size = *task.config.training.batch_size;
  const Index cuts = input[1] == nn::any_length ? 16 : 1;
  const std::vector<Range> parts =
      cuts > 1 ? corpus.parts(range, cuts * size) : corpus.parts(range);
  const auto load = [=, &corpus](Index number, Index /*epoch*/) {
    const Range part = parts[number / cuts];
    const Texts all = corpus.texts(part);
    const std::span<const Id> all_labels = corpus.labels_in(part);
    if (cuts == 1) return batch(all, {all_labels.begin(), all_labels.end()});
    const auto order = nn::top_ids(nn::in_order(std::ssize(all)), std::ssize(all),
                                   [&](Index i) { return std::ssize(all[i]); });
    const auto [first, last] = Range{0, std::ssize(all)}.piece(number % cuts, size);
    Texts texts;
    std::vector<Id> labels;
    for (const Index i : std::span(order).subspan(first, last - first)) {
      texts.push_back(all[i]);
      labels.push_back(all_labels[i]);
    }
    return batch(texts, labels);
  };
  return std::ssize(parts) * cuts == 1 ? nn::Dataset(load(0, 0))
                                       : nn::Dataset(std::ssize(parts) * cuts, load);
}

std::vector<Measure> measures(const Task& task, Range held_out, const nn::History& history) {
  const std::span<const Id> labels = task.corpus.labels_in(held_out);
  if (labels.empty()) return {};
  const double accuracy = history["val_accuracy"].back();
  const double commonest =
      static_cast<double>(std::ranges::count(labels, 0)) / static_cast<double>(labels.size());
  return {{"held_out_accuracy", accuracy,
           fmt::format("right on {:.1f}% of {} held-out texts", 100 * accuracy,
                       nn::with_commas(std::ssize(labels)))},
          {"commonest_accuracy", commonest,
           fmt::format("against {:.1f}% for always naming \"{:.30}\"", 100 * commonest,
                       task.corpus.labels().word(0)),
           accuracy > commonest
               ? ""
               : "on the held-out texts it is no better than always naming the commonest label"}};
}

const bool registered = register_model_type(
    "classifier", {.settings = settings,
                   .network = network,
                   .examples = examples,
                   .title = "Classifier",
                   .task = "A classifier takes the words of a text as its input, and the text's "
                           "label is the target to predict.",
                   .example_name = "texts",
                   .measures = measures,
                   .encode = encode});

}  // namespace
}  // namespace models::classifier
