#include "models/query/predictor.hpp"

#include "nn/cpu/parallel.hpp"
#include "nn/layers/bags.hpp"
#include "nn/layers/sampled.hpp"

namespace models {
namespace {

const ModelType& predicting_type(const TrainedModel& model) {
  if (!model.network)
    throw nn::Error(
        "vectors alone cannot predict, since that takes the whole network: give an output folder "
        "of train, or its model.safetensors");
  const std::string name = model.network->type_name();
  if (model.has_labels()) throw nn::Error("a {} predicts labels, and not words", name);
  if (!model_type(name).prompt)
    throw nn::Error(
        "a {} model does not predict words: train a skip_gram, a cbow or a language_model", name);
  return model_type(name);
}

nn::SampledLayer* sampled_output(const nn::Graph& network) {
  return dynamic_cast<nn::SampledLayer*>(network.outputs()[0]->layer.get());
}

}  // namespace

Predictor::Predictor(const TrainedModel& model)
    : type_(predicting_type(model)),
      network_(nn::Graph::restore(model.network->graph)),
      vocabulary_(model.network->vocabulary),
      bags_(model.bags()),
      lexicon_(model) {
  for (Id id = 0; id < vocabulary_.size(); ++id) {
    if (predicts_next() || model.vectors.find(vocabulary_.word(id))) answers_.push_back(id);
  }
}

void Predictor::answer_among(std::span<const Index> rows) {
  answers_.clear();
  for (const Index row : rows) {
    if (const auto id = vocabulary_.find(lexicon_.vectors().word(row))) answers_.push_back(*id);
  }
  std::ranges::sort(answers_);
}

Predictor::Tokens Predictor::read(const Tokens& parts, Lexicon::Notes& notes) const {
  Lexicon asked = lexicon_;
  Tokens tokens;
  Tokens lacking;  // Such as a word that was added to the vectors, which the network never saw.
  const auto add = [&](std::string_view token, bool is_built) {
    const bool is_known = is_built || vocabulary_.find(token);
    if (!is_known) lacking.emplace_back(token);
    if (!is_known && predicts_next() && !vocabulary_.find(unknown_word)) throw asked.unknown(token);
    if (is_known || predicts_next()) tokens.emplace_back(is_known ? token : unknown_word);
  };
  const auto add_row = [&](Index row) {
    add(asked.vectors().word(row), row >= asked.vectors().size());
  };
  for (const std::string& part :
       predicts_next() && !asked.has_items() ? Tokens{nn::join(parts, " ")} : parts) {
    if (!predicts_next()) {
      std::ranges::for_each(asked.known_words(part), add_row);
      continue;
    }
    // Here an unknown word keeps its place, and a word without a vector may have an id all the
    // same.
    for (const std::string& token :
         asked.has_items() && asked.find(part) ? Tokens{part} : asked.tokens(part)) {
      const auto row = vocabulary_.find(token) ? std::nullopt : asked.find_or_build(token);
      row ? add_row(*row) : add(token, false);
    }
  }
  notes = asked.notes();
  notes.unknown.insert(notes.unknown.end(), lacking.begin(), lacking.end());
  if (!tokens.empty() || predicts_next()) return tokens;
  if (!lacking.empty())
    throw UnknownWord("\"{:.100}\" has a vector, but the network was never trained on it",
                      lacking[0]);
  throw asked.unknown(notes.unknown.empty() ? nn::join(parts, " ") : notes.unknown[0]);
}

// A sampled output takes the target as an input, so the network is run only up to it. With
// subwords, its one-hots are those of `tokens`, whose bags take the place of the words'.
nn::Graph Predictor::up_to_output(const Tokens& tokens) const {
  nn::Entries bags;
  for (const std::string& token : tokens) bags_.add(token, bags);
  const bool is_sampled = sampled_output(network_) != nullptr;
  nn::Symbols made;
  for (const auto& [name, symbol, inputs] : network_.steps()) {
    nn::Symbols sources;
    for (const std::size_t input : inputs) sources.push_back(made[input]);
    if (bags_.are_plain()) {
      made.push_back(symbol->layer ? symbol : network_.inputs()[made.size()]);
    } else if (!symbol->layer) {
      nn::Shape shape(symbol->shape.begin() + 1, symbol->shape.end());
      shape.back() = std::ssize(tokens);
      made.push_back(nn::Input(shape));
    } else if (!is_sampled || symbol != network_.outputs()[0]) {
      const bool is_bags = nn::layer_type(*symbol->layer) == "Bags";
      made.push_back(nn::connect(
          is_bags ? nn::Bags(bags, bags_.rows()) : nn::Handle<>(symbol->layer), sources));
    }
  }
  const auto inputs_end = made.begin() + std::ssize(network_.inputs()) - (is_sampled ? 1 : 0);
  return {std::vector(made.begin(), inputs_end),
          is_sampled ? made[network_.steps().back().inputs[0]] : made.back()};
}

nn::Tensor Predictor::log_probabilities(std::span<const Tokens> queries) const {
  Tokens all;
  if (!bags_.are_plain()) all.emplace_back(vocabulary_.word(0));  // A prompt may be empty.
  std::vector<std::vector<Id>> prompts;
  for (const Tokens& query : queries) {
    if (std::ssize(query) < type_.shortest_prompt)
      throw nn::Error("this model needs {} words that are not stop words", type_.shortest_prompt);
    std::vector<Id>& ids = prompts.emplace_back();
    for (const std::string& token : query) {
      ids.push_back(bags_.are_plain() ? vocabulary_.find(token).value_or(-1) : std::ssize(all));
      if (!bags_.are_plain()) all.push_back(token);
    }
  }

  const nn::NoGradients pause;
  const nn::Graph front = up_to_output(all);
  nn::Variables values;
  std::vector<Index> query_of;  // For each example.
  for (const std::vector<Id>& ids : prompts) {
    values.push_back(front.call(type_.prompt(ids, front.inputs()[0]->shape))[0]);
    query_of.resize(query_of.size() + values.back().shape()[0], std::ssize(values) - 1);
  }
  const nn::Tensor joined = nn::concatenate(values, 0).value();
  nn::SampledLayer* const sampled = sampled_output(network_);
  const auto of_examples = [&](Index first, Index count) {
    const nn::Tensor rows = joined.row_range(first, count);
    return sampled != nullptr ? sampled->log_probabilities(rows) : nn::log(rows).value();
  };
  if (joined.rows() == std::ssize(queries)) return of_examples(0, joined.rows());

  // The mean over each query's examples, a few at a time, since each has a value for every word.
  nn::Tensor means = nn::Tensor::zeros({std::ssize(queries), vocabulary_.size()});
  const std::span<float> sums = means.edit();
  for (Index first = 0; first < joined.rows(); first += rows_at_once()) {
    const nn::Tensor each =
        nn::exp(of_examples(first, std::min(rows_at_once(), joined.rows() - first))).value();
    for (Index row = 0; row < each.rows(); ++row) {
      const Index query = query_of[first + row];
      const float share = 1 / static_cast<float>(values[query].shape()[0]);
      for (Index at = query * each.columns(); const float value : each.row(row))
        sums[at++] += share * value;
    }
  }
  return nn::log(means).value();
}

Index Predictor::rows_at_once() const {
  return std::clamp<Index>(4'000'000 / vocabulary_.size(), 1, 256);
}

Ranking Predictor::best(std::span<const float> logarithms, const Tokens& query, Index count) const {
  // So many that `count` are left once the query's own words have gone.
  const Index wanted = std::clamp<Index>(count, 0, std::ssize(answers_)) + std::ssize(query);
  Ranking found{nn::join(query, lexicon_.has_items() ? ", " : " ")};
  for (const Id id : nn::top_ids(answers_, wanted, [&](Id one) { return logarithms[one]; })) {
    if (std::ssize(found.words) >= count) break;
    if (predicts_next() || std::ranges::count(query, vocabulary_.word(id)) == 0)
      found.words.emplace_back(vocabulary_.word(id), std::exp(logarithms[id]));
  }
  return found;
}

std::vector<Ranking> Predictor::likeliest(std::span<const Tokens> queries, Index count) const {
  const Index batch = rows_at_once();
  std::vector<Ranking> lists(queries.size());
  for (Index first = 0; first < std::ssize(queries); first += batch) {
    const auto part = queries.subspan(first, std::min(batch, std::ssize(queries) - first));
    const nn::Tensor logarithms = log_probabilities(part);
    nn::parallel_ranges(std::ssize(part), vocabulary_.size(), [&](Index from, Index to) {
      for (Index i = from; i < to; ++i) lists[first + i] = best(logarithms.row(i), part[i], count);
    });
  }
  return lists;
}

Ranking Predictor::predict(const Tokens& parts, Index count) const {
  Lexicon::Notes notes;
  const Tokens query = read(parts, notes);
  Ranking ranking = likeliest({&query, 1}, count)[0];
  ranking.notes = std::move(notes);
  return ranking;
}

std::vector<Ranking> Predictor::predict_for_each(std::span<const Index> rows, Index count) const {
  std::vector<Tokens> queries;
  for (const Index row : rows) queries.push_back({std::string(lexicon_.vectors().word(row))});
  std::vector<Ranking> lists = likeliest(queries, count);
  for (Ranking& list : lists) {
    if (!vocabulary_.find(list.query)) list.words.clear();
  }
  return lists;
}

Ranking Predictor::generate(const std::string& text, Index count, nn::Random random,
                            float temperature) const {
  if (!predicts_next())
    throw nn::Error("a {} model does not predict the next word: train a language_model",
                    type_.title);
  Ranking drawn{text};
  Tokens tokens = read({text}, drawn.notes);
  const auto unknown = vocabulary_.find(unknown_word);
  for (Index i = 0; i < count; ++i) {
    if (std::ssize(tokens) > widest_window) tokens.erase(tokens.begin());
    nn::Tensor logits = log_probabilities({&tokens, 1});
    if (unknown) logits.edit()[*unknown] = -INFINITY;
    const Id id = nn::categorical(logits, random, temperature)[0];
    drawn.words.emplace_back(tokens.emplace_back(vocabulary_.word(id)),
                             std::exp(logits.values()[id]));
  }
  return drawn;
}

}  // namespace models
