#include "nn/train/model.hpp"

#include "nn/io/safetensors.hpp"

namespace nn {
namespace {

// Left as (batch), a target would broadcast against (batch, 1) to a square, in any loss of ops.
Tensor aligned(const Tensor& target, const Variable& prediction) {
  Shape column = target.shape();
  column.push_back(1);
  return column == prediction.shape() ? target.reshaped(column) : target;
}

// How many of `total` are set, if the same share of them is as of the flags.
double scaled_count(const Tensor& flags, Index total) {
  return static_cast<double>(std::ranges::count(flags.values(), 1) * total) /
         static_cast<double>(flags.size());
}

// A float would round a count of hits.
double precise_mean(const Variable& x) {
  const double share = x.has_mask() ? scaled_count(x.mask(), x.value().size())
                                    : static_cast<double>(x.value().size());
  const Variable real = x.has_mask() ? where(aligned_with(x.mask(), x), x, 0) : x;
  return sum(real).value().item() / std::max(share, 1.0);
}

void print_epoch(const Progress& progress, Index epochs) {
  std::string line = fmt::format("Epoch {}/{}", progress.epoch, epochs);
  for (const auto& [name, values] : progress.history.series)
    line += fmt::format(" - {}: {:.4f}", name, values.back());
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

void notify(const FitOptions& options, Callback::Hook Callback::* moment, Model& model,
            Progress& progress) {
  for (const Callback& callback : options.callbacks) {
    if (callback.*moment) (callback.*moment)(model, progress);
  }
}

}  // namespace

Model Model::load(const std::string& path) {
  std::error_code ignored;
  return Model(restore(Safetensors::open(
      is_directory(Path(path), ignored) ? Path(path) / "model.safetensors" : Path(path))));
}

void Model::compile(OptimizerOrName optimizer, const std::string& loss,
                    const CompileOptions& options) {
  compile(std::move(optimizer), loss_named(loss), options);
}

void Model::compile(OptimizerOrName optimizer, Loss loss, const CompileOptions& options) {
  compile(std::move(optimizer), std::vector(outputs().size(), loss), options);
}

void Model::compile(OptimizerOrName optimizer, std::vector<Loss> losses,
                    const CompileOptions& options) {
  if (losses.size() != outputs().size() ||
      (!options.loss_weights.empty() && options.loss_weights.size() != losses.size())) {
    throw Error("the model has {} outputs, but got {} losses and {} loss weights", outputs().size(),
                losses.size(), options.loss_weights.size());
  }
  for (const Metric& metric : options.metrics) {
    if (metric.name == "loss" ||
        std::ranges::count(options.metrics, metric.name, &Metric::name) > 1)
      throw Error("two measures are called \"{}\"", metric.name);
  }
  optimizer_ = std::move(optimizer);
  losses_ = std::move(losses);
  compiled_ = options;
}

Optimizer& Model::optimizer() const {
  if (!optimizer_) throw Error("the model has no optimizer yet: call compile first");
  return *optimizer_;
}

// One output's losses, weighted, and masked wherever its target or its own step is padding.
Variable Model::losses(const Batch& batch, const Variables& outputs, std::size_t output) const {
  if (losses_.empty()) throw Error("the model has no loss yet: call compile first");
  if (!batch.targets.empty() && batch.targets.size() != outputs.size()) {
    throw Error("the model has {} outputs, but got {} targets", outputs.size(),
                batch.targets.size());
  }
  const Variable& prediction = outputs[output];
  Variable each = losses_.at(output)(
      batch.targets.empty() ? Variable() : aligned(batch.targets[output], prediction), prediction);
  if (const Tensor steps = prediction.mask(); steps && starts_with(each.shape(), steps.shape())) {
    const Tensor own = each.mask();
    each = each.with_mask(own.shape() == steps.shape() ? (own * steps).value() : own ? own : steps);
  }
  if (!batch.weights) return each;
  const Tensor weights =
      batch.weights.size() == batch.size() ? batch.weights.reshaped({batch.size()}) : batch.weights;
  if (!starts_with(each.shape(), weights.shape())) {
    throw Error("sample weights of shape {} do not fit losses of shape {}",
                to_string(weights.shape()), to_string(each.shape()));
  }
  return each * aligned_with(weights, each);
}

Variable Model::total_loss(const Variables& losses) const {
  Variable total;
  for (std::size_t i = 0; i < losses.size(); ++i) {
    const Variable part = compiled_.loss_weights.empty()
                              ? mean(losses[i])
                              : mean(losses[i]) * compiled_.loss_weights[i];
    total = total ? total + part : part;
  }
  return total;
}

Variable Model::loss(const Batch& batch, const Variables& outputs) const {
  Variables all;
  for (std::size_t i = 0; i < outputs.size(); ++i) all.push_back(losses(batch, outputs, i));
  return total_loss(all);
}

Variable Model::measure(const Batch& batch, const CallOptions& options, Progress& totals) const {
  const auto outputs = call(batch.inputs, options);
  Variables all;
  for (std::size_t i = 0; i < outputs.size(); ++i) all.push_back(losses(batch, outputs, i));
  Variable batch_loss = total_loss(all);

  // A batch counts by its real targets, so that a mean does not depend on the batch size.
  const Tensor mask = all[0].mask();
  const Shape& shape = outputs[0].shape();
  const Index steps = shape.size() > 2 ? shape[1] : 1;
  const double targets =
      mask ? scaled_count(mask, batch.size() * steps) : static_cast<double>(batch.size() * steps);
  totals.batch += 1;
  totals.examples += batch.size();
  totals.targets += targets;
  totals.loss_sum += batch_loss.value().item() * targets;
  for (const auto& [name, function] : compiled_.metrics) {
    if (batch.targets.empty()) throw Error("{} needs targets, and none were given", name);
    const NoGradients pause;
    Variable each = function(aligned(batch.targets[0], outputs[0]), outputs[0]);
    if (mask && starts_with(each.shape(), mask.shape())) each = each.with_mask(mask);
    totals.metric_sums[name] += precise_mean(each) * targets;
  }
  return batch_loss;
}

void Model::train_epoch(const Dataset& data, const FitOptions& options, Progress& progress) {
  // Random streams are named after the optimizer's step, so a resumed epoch finds the same ones.
  const Random order = stream(shuffling).fork(optimizer().iterations - progress.batch);
  Index finished = progress.batch;
  data.for_each_batch(
      options.batch_size, progress.epoch, options.shuffle ? std::optional(order) : std::nullopt,
      [&](const Batch& batch) {
        if (finished-- > 0) return true;
        const Variables weights = trainable_weights();
        const CallOptions step{true, stream(fitting).fork(optimizer().iterations)};
        auto slopes = gradients(measure(batch, step, progress), weights);
        if (!std::isfinite(progress.loss_sum)) {
          throw Diverged(
              "the loss became {} in epoch {}: check the data, or lower the learning rate",
              progress.loss_sum, progress.epoch + 1);
        }
        if (!optimizer().apply(std::move(slopes), weights)) {
          throw Diverged(
              "\"{}\" overflowed in epoch {}: check the data, or lower the learning rate",
              spoiled_weight().value_or("a weight"), progress.epoch + 1);
        }
        notify(options, &Callback::on_batch_end, *this, progress);
        return !progress.stop;
      });
}

History Model::fit(const Dataset& data, const FitOptions& options) {
  if (options.validation_split != 0 || options.sample_weight) {
    throw Error("with a Dataset, give validation_data and put the weights in its batches");
  }
  if (trainable_weights().empty() && count_params() > 0)
    throw Error("the model has no trainable weight, so fit would change nothing: thaw a layer");
  Progress progress = options.resume;
  progress.stop = false;
  notify(options, &Callback::on_train_begin, *this, progress);
  while (progress.epoch < options.epochs && !progress.stop) {
    if (progress.batch == 0) notify(options, &Callback::on_epoch_begin, *this, progress);
    train_epoch(data, options, progress);
    if (progress.stop) break;
    // Data that is drawn at random may leave a later epoch empty; its loss is then NaN.
    if (progress.targets == 0 && progress.epoch == 0)
      throw Error("there are no examples to train on, or all are padding");

    History history = std::move(progress.history);
    history.add("loss", progress.loss());
    for (const Metric& metric : compiled_.metrics)
      history.add(metric.name, progress.metric(metric.name));
    if (options.validation_data) {
      const auto scores = evaluate(*options.validation_data, options.batch_size);
      history.add("val_loss", scores.at("loss"));
      for (const Metric& metric : compiled_.metrics)
        history.add("val_" + metric.name, scores.at(metric.name));
    }
    progress = {.epoch = progress.epoch + 1, .history = std::move(history)};
    notify(options, &Callback::on_epoch_end, *this, progress);
    if (options.verbose != 0) print_epoch(progress, options.epochs);
  }
  notify(options, &Callback::on_train_end, *this, progress);
  return progress.history;
}

History Model::fit(const Tensors& inputs, const Tensors& targets, FitOptions options) {
  const Batch all{inputs, targets, std::exchange(options.sample_weight, {})};
  const double split = std::exchange(options.validation_split, 0);
  if (split == 0) return fit(all, options);
  if (options.validation_data) throw Error("give validation_split or validation_data, not both");
  const Index cut = split > 0 && split < 1 ? training_count(all.size(), split) : 0;
  if (cut == 0 || cut == all.size()) {
    throw Error("a validation_split of {} leaves one side of {} examples empty", split, all.size());
  }
  options.validation_data = all.slice(cut, all.size() - cut);
  return fit(all.slice(0, cut), options);
}

std::map<std::string, double> Model::evaluate(const Dataset& data, Index batch_size) const {
  const NoGradients pause;
  Progress totals;
  data.for_each_batch(batch_size, 0, std::nullopt, [&](const Batch& batch) {
    measure(batch, {false, stream(evaluating).fork(totals.batch)}, totals);
    return true;
  });
  if (totals.targets == 0) throw Error("there are no examples to evaluate, or all are padding");
  std::map<std::string, double> scores{{"loss", totals.loss()}};
  for (const Metric& metric : compiled_.metrics) scores[metric.name] = totals.metric(metric.name);
  return scores;
}

std::map<std::string, double> Model::evaluate(const Tensors& inputs, const Tensors& targets,
                                              Index batch_size) const {
  return evaluate(Dataset(inputs, targets), batch_size);
}

Tensors Model::predict_all(const Tensors& inputs, Index batch_size) const {
  const NoGradients pause;
  std::vector<Variables> parts(outputs().size());
  Dataset(inputs, Tensors()).for_each_batch(batch_size, 0, std::nullopt, [&](const Batch& batch) {
    const Variables outputs = call(batch.inputs);
    for (std::size_t i = 0; i < parts.size(); ++i)
      parts[i].emplace_back(Tensor(outputs[i].shape(), outputs[i].value().values()));
    return true;
  });
  Tensors predictions;
  for (std::size_t i = 0; i < parts.size(); ++i)
    predictions.push_back(parts[i].empty() ? empty_batch(outputs()[i]->shape, 0)
                                           : concatenate(parts[i], 0).value());
  return predictions;
}

Tensor Model::predict(const Tensors& inputs, Index batch_size) const {
  if (outputs().size() != 1)
    throw Error("the model has {} outputs: use predict_all", outputs().size());
  return predict_all(inputs, batch_size)[0];
}

Index training_count(Index count, double validation_split) {
  return static_cast<Index>(static_cast<double>(count) * (1 - validation_split));
}

Model Sequential(const Symbol& input, const std::vector<Handle<>>& layers, ModelOptions options) {
  Symbol output = input;
  for (const auto& layer : layers) output = layer(output);
  return {input, output, options};
}

}  // namespace nn
