#include "models/run/run.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/run/results.hpp"
#include "models/text/bytes.hpp"

namespace models {
namespace {

// A run shorter than this is quicker to repeat than to resume.
constexpr double seconds_worth_saving = 10;

// A folder that is named after the corpus must not mix up two corpora of one name.
void refuse_namesake(const RunRequest& request, const Config& config) {
  const nn::Path earlier = request.folder() / "run.json";
  if (!request.out.empty() || !request.config.empty() || !exists(earlier)) return;
  const auto paths = nn::parse_json(read_text(earlier, 64 << 20), earlier.string())
                         .value(nn::Json::json_pointer("/config/corpus/path"), nn::Json());
  if (paths == config.to_json()["corpus"]["path"]) return;
  throw nn::Error("{} holds a model of another corpus, {:.200}: name a folder with --out",
                  request.folder().string(), paths.dump());
}

}  // namespace

Run::Run(RunRequest request, const TrainingOptions& options) : request_(std::move(request)) {
  const Config config = request_.read_config(options.cluster.is_launched);
  if (options.cluster.rank == 0) {
    folder_.emplace(request_.folder());
    if (!request_.resume && exists(symlink_status(checkpoint_path()))) {
      throw nn::Error(
          "{} holds an unfinished run: continue it with --resume, or delete that file to start "
          "afresh",
          checkpoint_path().string());
    }
    refuse_namesake(request_, config);
  }
  training_.emplace(config, options);
  if (folder_) check_results(*training_, *folder_);
  if (request_.resume) start_ = take_up();
  // Until a save has been timed, a guess at the disk's speed.
  seconds_to_save_ = training_->engine().facts().checkpoint_bytes / 3e8;
}

Run::Start Run::take_up() {
  const nn::Path folder = request_.folder();
  if (exists(checkpoint_path())) {
    training_->resume(nn::Safetensors::open(checkpoint_path()));
    return Start::from_checkpoint;
  }
  if (!exists(folder / "run.json")) return Start::afresh;
  const auto changes =
      training_->changes_since(nn::Safetensors::open(folder / "model.safetensors"));
  if (changes.empty()) return Start::finished_already;
  throw nn::Error(
      "{} holds a finished run, where {}: drop --resume to replace it, or extend it with "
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
    if (!finished) save_checkpoint();
    return finished;
  } catch (const nn::Diverged& error) {
    if (!exists(checkpoint_path())) throw;
    throw nn::Diverged("{}, after deleting {}", error.what(), checkpoint_path().string());
  }
}

std::vector<std::string> Run::publish(const std::function<void(OutputFolder&)>& add_more) {
  if (!folder_ || start_ == Start::finished_already) return {};
  if (training_->share_done() < 1) throw nn::Error("the run has no results until it has finished");
  const nn::Threads threads(*training_->config().training.threads);
  try {
    add_results(*training_, *folder_);
    if (add_more) add_more(*folder_);
    folder_->add("run.json").write(run_json(*training_, request_.command, seconds()));
    return folder_->commit();
  } catch (const std::exception& error) {
    folder_->discard();
    if (seconds() < seconds_worth_saving) throw;
    save_checkpoint();
    throw nn::Error("{}; the training is saved, and --resume writes the results", error.what());
  }
}

void Run::save_checkpoint() {
  if (!folder_) return;
  const Stopwatch saving;
  nn::OutputFile file(checkpoint_path());
  training_->checkpoint().write(file);
  file.commit();
  seconds_to_save_ = saving.seconds();
  since_saved_ = {};
}

}  // namespace models
