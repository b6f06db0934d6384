#include "nn/train/model.hpp"

#include <cmath>
#include <utility>

#include "nn/io/safetensors.hpp"

namespace nn {
namespace {

// Left as (batch), a target would broadcast against (batch, 1) to a square, in any loss of ops.
Tensor aligned(const Tensor& target, const Variable& prediction) {
  Shape column = target.shape();
  column.push_back(1);
  return column == prediction.shape() ? target.reshaped(column) : target;
}

double count_correct(Tensor target, const Variable& prediction) {
  const Index classes = prediction.value().columns();
  if (classes > 1 && target.size() == prediction.value().rows())
    target = one_hot_of(target, classes);
  if (target.size() != prediction.value().size()) {
    throw Error("accuracy needs targets of the predictions' shape {}, not {}",
                to_string(prediction.shape()), to_string(target.shape()));
  }
  if (classes == 1) {
    const Variable wrong =
        abs(greater(prediction, 0.5F) - greater(target.reshaped(prediction.shape()), 0.5F));
    return (1 - mean(wrong).value().item()) * static_cast<double>(target.shape()[0]);
  }
  const Variable logits = prediction.logits(Variable::Squash::softmax);
  const auto guesses = argmax((logits ? logits : prediction).value());
  const auto truths = argmax(target);
  double hits = 0;
  for (std::size_t i = 0; i < truths.size(); ++i) hits += guesses[i] == truths[i] ? 1 : 0;
  return hits * static_cast<double>(target.shape()[0]) / static_cast<double>(truths.size());
}

void notify(const FitOptions& options, Callback::Hook Callback::* moment, Model& model,
            Progress& progress) {
  for (const Callback& callback : options.callbacks) {
    if (callback.*moment) (callback.*moment)(model, progress);
  }
}

}  // namespace

Model Model::load(const std::string& path) { return Model(restore(Safetensors::open(path))); }

void Model::compile(std::shared_ptr<Optimizer> optimizer, Loss loss,
                    const CompileOptions& options) {
  compile(std::move(optimizer), std::vector(outputs().size(), loss), options);
}

void Model::compile(std::shared_ptr<Optimizer> optimizer, std::vector<Loss> losses,
                    const CompileOptions& options) {
  if (losses.size() != outputs().size() ||
      (!options.loss_weights.empty() && options.loss_weights.size() != losses.size())) {
    throw Error("the model has {} outputs, but got {} losses and {} loss weights", outputs().size(),
                losses.size(), options.loss_weights.size());
  }
  for (const auto& metric : options.metrics) {
    if (metric != "accuracy") throw Error(R"(there is no metric "{}", only "accuracy")", metric);
  }
  optimizer_ = std::move(optimizer);
  losses_ = std::move(losses);
  compiled_ = options;
}

Optimizer& Model::optimizer() const {
  if (!optimizer_) throw Error("the model has no optimizer yet: call compile first");
  return *optimizer_;
}

Variable Model::loss(const Batch& batch, const Variables& outputs) const {
  if (losses_.empty()) throw Error("the model has no loss yet: call compile first");
  if (!batch.targets.empty() && batch.targets.size() != outputs.size()) {
    throw Error("the model has {} outputs, but got {} targets", outputs.size(),
                batch.targets.size());
  }
  Variable total;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Variable losses = losses_.at(i)(
        batch.targets.empty() ? Variable() : aligned(batch.targets[i], outputs[i]), outputs[i]);
    if (batch.weights)
      losses = reshape(losses, {batch.size(), -1}) * batch.weights.reshaped({batch.size(), 1});
    const Variable part =
        compiled_.loss_weights.empty() ? mean(losses) : mean(losses) * compiled_.loss_weights[i];
    total = total ? total + part : part;
  }
  return total;
}

Variable Model::measure(const Batch& batch, const CallOptions& options, Progress& totals) const {
  const Variables outputs = call(batch.inputs, options);
  Variable batch_loss = loss(batch, outputs);
  const Index size = batch.size();
  totals.batch += 1;
  totals.examples += size;
  totals.loss_sum += batch_loss.value().item() * static_cast<double>(size);
  if (!compiled_.metrics.empty()) {
    if (batch.targets.empty()) throw Error("accuracy needs targets, and none were given");
    totals.correct += count_correct(batch.targets[0], outputs[0]);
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
        optimizer().apply(std::move(slopes), weights);
        notify(options, &Callback::on_batch_end, *this, progress);
        return !progress.stop;
      });
}

History Model::fit(const Dataset& data, const FitOptions& options) {
  if (options.validation_split != 0 || options.sample_weight) {
    throw Error("with a Dataset, give validation_data and put the weights in its batches");
  }
  Progress progress = options.resume;
  progress.stop = false;
  notify(options, &Callback::on_train_begin, *this, progress);
  while (progress.epoch < options.epochs && !progress.stop) {
    if (progress.batch == 0) notify(options, &Callback::on_epoch_begin, *this, progress);
    train_epoch(data, options, progress);
    if (progress.stop) break;
    // Data that is drawn at random may leave a later epoch empty; its loss is then NaN.
    if (progress.examples == 0 && progress.epoch == 0)
      throw Error("there are no examples to train on");

    History history = std::move(progress.history);
    history.add("loss", progress.loss());
    if (!compiled_.metrics.empty())
      history.add("accuracy", progress.correct / static_cast<double>(progress.examples));
    if (options.validation_data) {
      const auto scores = evaluate(*options.validation_data, options.batch_size);
      history.add("val_loss", scores.at("loss"));
      for (const auto& metric : compiled_.metrics) history.add("val_" + metric, scores.at(metric));
    }
    progress = {.epoch = progress.epoch + 1, .history = std::move(history)};
    notify(options, &Callback::on_epoch_end, *this, progress);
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
  if (totals.examples == 0) throw Error("there are no examples to evaluate");
  std::map<std::string, double> scores{{"loss", totals.loss()}};
  if (!compiled_.metrics.empty())
    scores["accuracy"] = totals.correct / static_cast<double>(totals.examples);
  return scores;
}

std::map<std::string, double> Model::evaluate(const Tensors& inputs, const Tensors& targets,
                                              Index batch_size) const {
  return evaluate(Dataset(inputs, targets), batch_size);
}

Tensors Model::predict_all(const Tensors& inputs, Index batch_size) const {
  const NoGradients pause;
  std::vector<Variables> parts;
  for (const Symbol& output : outputs()) parts.push_back({Tensor::zeros(output->shape)});
  Dataset(inputs, Tensors()).for_each_batch(batch_size, 0, std::nullopt, [&](const Batch& batch) {
    const Variables outputs = call(batch.inputs);
    for (std::size_t i = 0; i < parts.size(); ++i)
      parts[i].emplace_back(Tensor(outputs[i].shape(), outputs[i].value().values()));
    return true;
  });
  Tensors predictions;
  for (const Variables& pieces : parts) predictions.push_back(concatenate(pieces, 0).value());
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
