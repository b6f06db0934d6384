#include "models/run/run.hpp"

#include <nlohmann/json.hpp>

#include "models/formats/model_file.hpp"
#include "models/formats/writers.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {
namespace {

// A run shorter than this is quicker to repeat than to resume.
constexpr double seconds_worth_saving = 10;

std::string text_id(const Corpus& corpus) { return fmt::format("{:016x}", corpus.text_checksum()); }

// Text is three times the size of binary, and far slower to write and to read.
constexpr Index most_values_as_text = 5'000'000;

std::string history_csv(const nn::History& history) {
  std::string csv = "epoch," + nn::join(nn::names_in(history.series), ",") + "\n";
  for (std::size_t epoch = 0; epoch < history["loss"].size(); ++epoch) {
    csv += fmt::format("{}", epoch + 1);
    for (const auto& [name, values] : history.series) {
      csv += ',';
      if (!std::isnan(values[epoch])) csv += fmt::format("{}", static_cast<float>(values[epoch]));
    }
    csv += '\n';
  }
  return csv;
}

// Throws if the results would replace a file that must stay, or would not fit the disk.
void check_results(Training& training, const OutputFolder& folder) {
  const Vocabulary& vocabulary = training.corpus().vocabulary();
  folder.check_names(training.corpus().files());
  const Index values = vocabulary.size() * training.network().input_table.weight.shape()[1];
  const Index floats =
      training.model().count_params() + values * (values <= most_values_as_text ? 4 : 1);
  // The last checkpoint stays until the results are whole.
  folder.check_room(4.0 * static_cast<double>(floats) + training.engine().facts().checkpoint_bytes);
}

// Adds the files that every front end writes: the vectors, the model and the history.
void add_results(Training& training, OutputFolder& folder) {
  const TrainedModel model = training.result();
  const WordVectors vectors = without_white_space(model.vectors).vectors;
  if (std::ssize(vectors.values()) <= most_values_as_text)
    write_word2vec_text(vectors, folder.add("vectors.txt"));
  write_word2vec_binary(vectors, folder.add("vectors.bin"));
  to_model_file(model).write(folder.add("model.safetensors"));
  folder.add("history.csv").write(history_csv(training.progress().history));
}

}  // namespace

Run::Run(RunRequest request, const TrainingOptions& options)
    : request_(std::move(request)), cluster_(options.cluster) {
  const Config config = request_.read_config();
  output_threads_ = config.training.threads.value_or(nn::available_cores());
  TrainingOptions own_options = options;
  if (request_.resume) own_options.resumed = earlier_run();
  if (options.cluster.rank == 0) {
    folder_.emplace(request_.folder());
    if (!request_.resume && exists(symlink_status(checkpoint_path()))) {
      throw nn::Error(
          "{} holds an unfinished run: continue it with --resume, or delete that file to start "
          "afresh",
          checkpoint_path().string());
    }
  }
  training_.emplace(config, std::move(own_options));
  if (folder_) check_results(*training_, *folder_);
  if (request_.resume) start_ = take_up();
  // Until a save has been timed, a guess at the disk's speed.
  seconds_to_save_ = training_->engine().facts().checkpoint_bytes / 3e8;
}

std::optional<ResumedRun> Run::earlier_run() const {
  const nn::Path folder = request_.folder();
  if (exists(checkpoint_path())) return resumed_run(nn::Safetensors::map(checkpoint_path()));
  if (exists(folder / "run.json")) return ResumedRun{Config::load(folder / "run.json")};
  if (request_.config.empty() && request_.corpus.empty())
    throw nn::Error("{} holds no run to resume", folder.string());
  return std::nullopt;
}

Run::Start Run::take_up() {
  const nn::Path folder = request_.folder();
  if (exists(checkpoint_path())) {
    training_->resume(nn::Safetensors::map(checkpoint_path()));
    return Start::from_checkpoint;
  }
  if (!exists(folder / "run.json")) return Start::afresh;
  const auto changes = training_->changes_since(nn::Safetensors::map(folder / "model.safetensors"));
  if (changes.empty()) return Start::finished_already;
  throw nn::Error(
      "{} holds a finished run, where {}: drop --resume to train anew, or extend it with "
      "training.start_from",
      folder.string(), nn::join(changes, "; "));
}

bool Run::train(const std::function<bool()>& keep_going) {
  if (start_ == Start::finished_already) return true;
  since_saved_ = {};
  try {
    const bool finished = training_->run([&] {
      const double interval = training_->config().training.checkpoint_seconds.value_or(
          std::max(usual_checkpoint_seconds, 50 * seconds_to_save_));
      if (since_saved_.seconds() >= interval) save_checkpoint();
      return keep_going();
    });
    if (!finished && folder_) cluster_.before_exit([&] { save_checkpoint(); });
    return finished;
  } catch (const nn::Diverged& error) {
    if (!exists(checkpoint_path())) throw;
    throw nn::Diverged("{}, after deleting {}", error.what(), checkpoint_path().string());
  }
}

Run::Published Run::publish(const std::function<void(OutputFolder&)>& add_more) {
  if (!folder_ || start_ == Start::finished_already) return {};
  if (training_->share_done() < 1) throw nn::Error("the run has no results until it has finished");
  const nn::Threads threads(output_threads_);
  try {
    add_results(*training_, *folder_);
    if (add_more) add_more(*folder_);
    const nn::Path earlier = must_keep_earlier() ? folder_->next_earlier() : "";
    folder_->add("run.json").write(run_json(earlier));
    return {folder_->commit(earlier), earlier};
  } catch (const std::exception& error) {
    folder_->discard();
    if (seconds() < seconds_worth_saving) throw;
    save_checkpoint();
    throw nn::Error("{}; the training is saved, and --resume writes the results", error.what());
  }
}

// Only a result that this run repeats is not worth keeping.
bool Run::must_keep_earlier() const {
  if (request_.overwrite || !folder_->has_result()) return false;
  const nn::Path path = folder_->path() / "run.json";
  if (!exists(path) || starts_from_result()) return true;
  const nn::Json run = nn::parse_json(read_text(path, 64 << 20), path.string());
  const Config& config = training_->config();
  return run.value("text", "") != text_id(training_->corpus()) || config.training.start_from ||
         run.value("wordloom", "") != WORDLOOM_VERSION ||
         run.value("corpus", "") != training_->corpus().description() ||
         nlohmann::json(run.value("config", nn::Json())) != nlohmann::json(config.to_json());
}

bool Run::starts_from_result() const {
  const auto& start_from = training_->config().training.start_from;
  std::error_code missing;
  return start_from && std::ranges::any_of(result_names, [&](const char* name) {
           return equivalent(model_path(*start_from), folder_->path() / name, missing);
         });
}

std::string Run::run_json(const nn::Path& earlier) const {
  Config config = training_->config();
  // So that this config still repeats the run, it follows the model that it started from.
  if (!earlier.empty() && starts_from_result())
    config.training.start_from =
        absolute(earlier / model_path(*config.training.start_from).filename());
  nn::Json run = {
      {"wordloom", WORDLOOM_VERSION}, {"command", request_.command}, {"config", config.to_json()}};
  run.update(training_->summary());
  run["skipped_files"] = training_->corpus().notes().skipped_files;
  run["text"] = text_id(training_->corpus());
  run["corpus"] = training_->corpus().description();
  run["resumed"] = start_ == Start::from_checkpoint;
  run["seconds"] = seconds();
  for (const auto& [name, value] : training_->engine().statistics()) run[name] = value;
  return run.dump(2, ' ', false, nn::Json::error_handler_t::replace) + "\n";
}

void Run::save_checkpoint() {
  if (!folder_) return;
  const nn::Stopwatch saving;
  nn::OutputFile file(checkpoint_path());
  training_->checkpoint().write(file);
  file.commit();
  seconds_to_save_ = saving.seconds();
  since_saved_ = {};
}

}  // namespace models
