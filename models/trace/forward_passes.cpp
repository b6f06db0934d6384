#include "models/trace/forward_passes.hpp"

#include "nn/layers/sampled.hpp"

namespace models {
namespace {

constexpr Index outcomes_shown = 8;
constexpr Index small_vocabulary = 32;  // All its words are shown.

constexpr Index few_weights = 3;

// Runs the cases through the model, some at a time.
class PassRecorder {
 public:
  PassRecorder(const Inspection& inspection, Objective objective, const Cases& cases)
      : inspection_(inspection),
        model_(inspection.model),
        words_(inspection.task.words()),
        objective_(objective),
        cases_(cases),
        table_(inspection.network.input_table),
        shares_(inspection.task.corpus.targets().size()) {
    for (std::size_t i = model_.steps().size(); i-- > 0;) {
      const auto& layer = model_.steps()[i].symbol->layer;
      if (layer && !layer->weights().empty() && layer->weights()[0].variable.same_as(table_.weight))
        table_step_ = i;
    }
  }

  std::vector<Stage> stages;

  nn::Tensor table() const { return table_.weight.value(); }

  void add(std::span<const Case> cases, std::vector<Pass>& passes) {
    nn::Tensors inputs;
    for (std::size_t which = 0; which < model_.inputs().size(); ++which) {
      nn::Variables each;
      for (const Case& one : cases) each.emplace_back(one.example.inputs[which]);
      inputs.push_back(nn::concatenate(each, 0).value());
    }
    const nn::Variables values = model_.trace(inputs);
    const auto part = [&](std::size_t step, Index i) {
      const Index width = values[step].value().size() / std::ssize(cases);
      return values[step].value().values().subspan(i * width, width);
    };
    const std::vector<Trace::Step> steps = describe_steps(inspection_, values);
    const nn::Tensor logits = objective_ == Objective::softmax
                                  ? values.back().logits(nn::Variable::Activation::softmax).value()
                                  : nn::Tensor();
    const std::vector<nn::Tensor> staged = find_stages(steps);
    for (Index i = 0; i < std::ssize(cases); ++i) {
      Pass& pass = passes.emplace_back();
      pass.inputs = WordExamples(cases[i].example, objective_, words_).input_words(0);
      if (table_step_) {
        pass.rows = picked_rows(values[model_.steps()[*table_step_].inputs[0]].value(), i,
                                std::ssize(cases));
      }
      for (std::size_t s = 0; s < stages.size(); ++s)
        pass.values.push_back(first_values(staged[s], stages[s], cases[i], i, std::ssize(cases)));
      pass.examples = std::ssize(cases[i].targets);
      pass.is_sample = !cases_.saw_all || pass.examples < cases[i].seen;
      pass.outcomes =
          outcomes(cases[i], part(model_.steps().back().inputs[0], i), part(values.size() - 1, i));
      pass.padding = std::ranges::count(hot_ids(cases[i].example.inputs[0], words_), -1);
      if (objective_ == Objective::softmax) add_logits(steps.back(), logits.row(i), pass);
    }
  }

 private:
  // Sets `stages`, and returns the values of each.
  std::vector<nn::Tensor> find_stages(const std::vector<Trace::Step>& steps) {
    using enum Stage::Kind;
    stages.clear();
    std::vector<nn::Tensor> values;
    for (std::size_t at = 0; at + (objective_ == Objective::other ? 0 : 1) < steps.size(); ++at) {
      const Trace::Step& step = steps[at];
      if (step.type == "Input") continue;
      const std::size_t source = model_.steps()[at].inputs[0];
      const auto add = [&](Stage::Kind kind, const nn::Tensor& value, const std::string& type) {
        stages.push_back(
            {kind, step.name, type,
             source < model_.inputs().size() ? static_cast<Index>(source) : -1,
             value.rank() > 1 || kind == bias ? value.columns() : 1,
             value.rank() > 2 || (type == "Flatten" && value.columns() > shown_values)});
        for (const std::size_t input : model_.steps()[at].inputs)
          stages.back().sources.push_back(steps[input].name);
        values.push_back(value);
      };
      if (!step.kernel) {
        add(step.value.entries() ? one_hots : layer, step.value, step.type);
        continue;
      }
      add(step.input.entries() ? rows : product,
          step.bias ? (nn::Variable(step.sum) - step.bias).value() : step.sum, step.type);
      if (step.bias) add(bias, step.bias, step.type);
      if (step.bias) add(sum, step.sum, step.type);
      if (step.activation != "linear") add(activation, step.value, step.activation);
    }
    return values;
  }

  std::vector<float> first_values(const nn::Tensor& all, const Stage& stage, const Case& one,
                                  Index example, Index of) const {
    if (stage.kind == Stage::Kind::one_hots) return {};
    const Index size = all.size() / of;
    Index first = stage.kind == Stage::Kind::bias ? 0 : (example + 1) * size - stage.width;
    // Padding may come before the words or after them.
    const std::vector<Id> ids = hot_ids(one.example.inputs[0], words_);
    Index width = stage.width;
    if (stage.is_sequence && stage.kind != Stage::Kind::bias && !ids.empty() &&
        (stage.type == "Flatten" ? size % std::ssize(ids) == 0 : size == std::ssize(ids) * width)) {
      width = size / std::ssize(ids);
      const auto last = std::find_if(ids.rbegin(), ids.rend() - 1, [](Id id) { return id >= 0; });
      first = (example + 1) * size - width * (1 + (last - ids.rbegin()));
    }
    const auto values = all.values().subspan(first, std::min(width, shown_values));
    return {values.begin(), values.end()};
  }

  static void add_logits(const Trace::Step& output, std::span<const float> logits, Pass& pass) {
    const float largest = std::ranges::max(logits);
    const nn::Tensor all({std::ssize(logits)}, logits);
    pass.exp_sum = nn::sum(nn::exp(all - largest)).value().item() * std::exp(double{largest});
    for (Pass::Outcome& one : pass.outcomes) {
      const float bias = output.bias ? output.bias.values()[one.word % output.bias.size()] : 0;
      one.terms = {logits[one.word] - bias};
      if (!output.kernel) continue;
      if (output.bias) one.terms.push_back(bias);
      for (Index row = 0; output.kernel.rows() <= few_weights && row < output.kernel.rows(); ++row)
        one.weights.push_back(output.kernel.row(row)[one.word]);
    }
  }

  std::vector<Pass::Row> picked_rows(const nn::Tensor& input, Index example, Index of) const {
    const nn::Entries* entries = input.entries();
    if (!entries || input.columns() != table().rows()) return {};
    const Index each = input.rows() / of;
    std::vector<Pass::Row> rows;
    for (Index i = entries->starts[example * each]; i < entries->starts[(example + 1) * each];
         ++i) {
      const auto same = std::ranges::find(rows, entries->columns[i], &Pass::Row::row);
      (same == rows.end() ? rows.emplace_back(Pass::Row{entries->columns[i], 0}) : *same).weight +=
          entries->weights[i];
    }
    return rows;
  }

  std::vector<Pass::Outcome> outcomes(const Case& one, std::span<const float> hidden,
                                      std::span<const float> output) {
    std::vector<Pass::Outcome> result;
    if (objective_ == Objective::other) {
      const auto& targets = one.example.targets;
      const bool comparable = !targets.empty() && targets[0].size() == std::ssize(output);
      for (Index i = 0; i < std::min(std::ssize(output), outcomes_shown); ++i)
        result.push_back({-1, output[i], comparable ? targets[0].values()[i] : NAN});
      return result;
    }
    std::vector<Id> met;
    for (const Id target : one.targets) {
      if (shares_[target]++ == 0) met.push_back(target);
    }
    for (const Id id : met) shares_[id] /= static_cast<float>(one.targets.size());
    // Negative sampling learns how much more often than by chance a word is met.
    const bool by_surprise = objective_ == Objective::negative_sampling;
    const std::vector<Id> usual = nn::top_ids(met, outcomes_shown, [&](Id id) {
      return shares_[id] * (by_surprise ? std::log(shares_[id] / cases_.target_share[id]) : 1);
    });
    result = objective_ == Objective::softmax ? softmax_outcomes(usual, output)
                                              : sampled_outcomes(usual, hidden);
    for (const Id id : met) shares_[id] = 0;
    return result;
  }

  std::vector<Pass::Outcome> softmax_outcomes(const std::vector<Id>& usual,
                                              std::span<const float> probabilities) const {
    std::vector<Id> ids = nn::in_order<Id>(std::ssize(shares_));
    if (std::ssize(ids) > small_vocabulary) {
      const auto likelihood = [&](Id id) { return probabilities[id]; };
      ids = nn::top_ids(std::move(ids), outcomes_shown, likelihood);
      for (const Id id : nn::top_ids(usual, outcomes_shown, likelihood)) {
        if (std::ranges::count(ids, id) == 0) ids.push_back(id);
      }
    }
    std::vector<Pass::Outcome> result;
    result.reserve(ids.size());
    for (const Id id : ids) result.push_back({id, probabilities[id], shares_[id]});
    return result;
  }

  // A word's probability is the product of those of its samples' labels.
  std::vector<Pass::Outcome> sampled_outcomes(std::vector<Id> ids, std::span<const float> hidden) {
    auto& layer = dynamic_cast<nn::SampledLayer&>(*model_.steps().back().symbol->layer);
    const std::size_t real = ids.size();
    nn::Samples samples = layer.samples_for(ids, nn::Random(random_.bits()));
    if (objective_ == Objective::negative_sampling) {
      for (const float row : samples.rows.values()) {
        const auto id = static_cast<Id>(row);
        if (id >= 0 && ids.size() < real + 3 && shares_[id] == 0 &&
            std::ranges::count(ids, id) == 0)
          ids.push_back(id);
      }
      samples = {nn::ids(ids, {-1, 1}), nn::Tensor::full({std::ssize(ids), 1}, 1)};
    }
    const nn::Tensor table = layer.weights()[0].variable.value();
    std::vector<Pass::Outcome> result;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      Pass::Outcome& one =
          result.emplace_back(Pass::Outcome{ids[i], 1, shares_[ids[i]], i >= real});
      const auto at = static_cast<Index>(i);
      for (Index turn = samples.rows.columns(); turn-- > 0;) {
        if (samples.rows.row(at)[turn] < 0) continue;
        const auto row = table.row(static_cast<Index>(samples.rows.row(at)[turn]));
        const float score = std::inner_product(row.begin(), row.end(), hidden.begin(), 0.0F);
        const float probability = 1 / (1 + std::exp(-samples.labels.row(at)[turn] * score));
        one.model *= probability;
        one.terms.push_back(objective_ == Objective::negative_sampling ? score : probability);
        if (objective_ == Objective::negative_sampling && std::ssize(row) <= few_weights)
          one.weights.assign(row.begin(), row.end());
      }
    }
    return result;
  }

  const Inspection& inspection_;
  const nn::Model& model_;
  Index words_;
  Objective objective_;
  const Cases& cases_;
  Table table_;
  std::optional<std::size_t> table_step_;
  std::vector<float> shares_;  // Of the case in hand, by id.
  nn::Random random_;
};

}  // namespace

ForwardPasses::ForwardPasses(const Inspection& inspection, std::span<const Index> words) {
  const nn::Batch first = inspection.first_examples(1);
  if (first.size() == 0) return;
  objective = Trace(inspection, first).objective;
  const Index vocabulary = inspection.task.words();
  bounds = loss_bounds(inspection, objective);

  const Cases cases = find_cases(inspection, objective, words);
  if (cases.list.empty()) return;

  const nn::NoGradients pause;
  PassRecorder recorder(inspection, objective, cases);
  table = recorder.table();
  std::vector<Pass> of_case;
  const auto at_once = static_cast<std::size_t>(std::clamp<Index>(1'000'000 / vocabulary, 1, 64));
  for (auto left = std::span(cases.list); !left.empty();) {
    const std::size_t count = std::min(at_once, left.size());
    recorder.add(left.first(count), of_case);
    left = left.subspan(count);
  }
  stages = recorder.stages;
  const Bags& bags = inspection.task.corpus.bags();
  for (const Index word : words) {
    Pass& pass =
        passes.emplace_back(cases.of_word[word] < 0 ? Pass{} : of_case[cases.of_word[word]]);
    nn::Entries own;
    bags.add(inspection.task.corpus.vocabulary().word(word), own);
    for (auto row = pass.rows.begin(); row != pass.rows.end(); ++row) {
      if (std::ranges::count(own.columns, row->row % bags.rows()) > 0)
        std::rotate(pass.rows.begin() + pass.own_rows++, row, row + 1);
    }
  }
}

}  // namespace models
