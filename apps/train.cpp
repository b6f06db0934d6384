#include "apps/train.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "apps/explain/explain.hpp"
#include "apps/terminal.hpp"
#include "apps/train/arguments.hpp"
#include "apps/train/checkpoints.hpp"
#include "apps/train/messages.hpp"
#include "apps/train/mpi.hpp"
#include "apps/train/progress_bar.hpp"
#include "apps/train/results.hpp"
#include "models/text/bytes.hpp"

namespace cli {
namespace {

// A run shorter than this is quicker to repeat than to resume.
constexpr double seconds_worth_saving = 10;

std::string shell_command(std::span<const char* const> arguments) {
  std::vector<std::string> words{nn::Path(arguments[0]).filename()};
  for (const std::string_view argument : arguments.subspan(1)) {
    if (argument == "--resume") continue;
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) || std::string_view("_-+=./:,@").find(c) != std::string_view::npos;
    };
    std::string quoted = "'";
    for (const char c : argument) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    words.push_back(!argument.empty() && std::ranges::all_of(argument, is_plain)
                        ? std::string(argument)
                        : quoted + "'");
  }
  return nn::join(words, " ");
}

// Under --resume, continues from any checkpoint. False if the folder holds this very run, finished.
bool take_up(models::Training& training, const TrainArguments& arguments) {
  const nn::Path folder = arguments.out_folder();
  if (!arguments.resume) return true;
  if (exists(folder / checkpoint_name)) {
    training.resume(nn::Safetensors::open(folder / checkpoint_name));
    return true;
  }
  if (!exists(folder / "run.json")) return true;
  const auto changes = training.changes_since(nn::Safetensors::open(folder / "model.safetensors"));
  if (changes.empty()) return false;
  throw nn::Error(
      "{} holds a finished run, where {}: drop --resume to replace it, or extend it with "
      "training.start_from",
      folder.string(), nn::join(changes, "; "));
}

// A folder that is named after the corpus must not mix up two corpora of one name.
void refuse_namesake(const TrainArguments& arguments, const models::Config& config) {
  const nn::Path earlier = arguments.out_folder() / "run.json";
  if (!arguments.out.empty() || !arguments.config.empty() || !exists(earlier)) return;
  const auto paths = nn::parse_json(models::read_text(earlier, 64 << 20), earlier.string())
                         .value(nn::Json::json_pointer("/config/corpus/path"), nn::Json());
  if (paths == config.to_json()["corpus"]["path"]) return;
  throw nn::Error("{} holds a model of another corpus, {:.200}: name a folder with --out",
                  arguments.out_folder().string(), paths.dump());
}

// The other ranks train in step with the first, and leave the terminal and the files to it.
void assist(const TrainArguments& arguments, const models::Cluster& cluster) {
  models::Training training(arguments.read_config(), cluster);
  if (!take_up(training, arguments)) return;
  const Checkpoints signals(training, {});
  try {
    training.run([] { return !Checkpoints::stop_was_asked(); });
  } catch (const nn::Diverged&) {
    return;  // Every rank finds that in the same round, and the first one reports it.
  }
}

void lead(const TrainArguments& arguments, const models::Cluster& cluster,
          const std::string& command) {
  const Stopwatch stopwatch;
  const models::Config config = arguments.read_config();
  OutputFolder folder(arguments.out_folder());
  const bool has_checkpoint = exists(symlink_status(folder.checkpoint()));
  if (has_checkpoint && !arguments.resume) {
    throw nn::Error(
        "{} holds an unfinished run: continue it with --resume, or delete that file to start "
        "afresh",
        folder.checkpoint().string());
  }

  refuse_namesake(arguments, config);

  ProgressBar bar(arguments.quiet);
  models::Training training(config, cluster, [&](nn::Index tokens) { bar.reading(tokens); });
  check_results(training, folder);
  bar.clear();
  if (!take_up(training, arguments)) return print("This run has finished already.\n");
  Checkpoints checkpoints(training, folder.checkpoint());
  print(describe_run(training));
  if (arguments.resume) {
    print(has_checkpoint ? fmt::format("Resuming at {:.0f}%.\n", 100 * training.share_done())
                         : "There is no checkpoint, so the run starts from the beginning.\n");
  }
  if (arguments.explain) print(explain_start(training));

  bool finished = false;
  try {
    finished = training.run([&] {
      bar.training(training);
      checkpoints.save_if_due();
      return !Checkpoints::stop_was_asked();
    });
  } catch (const nn::Diverged& error) {
    if (!exists(folder.checkpoint())) throw;
    throw nn::Error("{}, after deleting {}", error.what(), folder.checkpoint().string());
  }
  bar.clear();
  if (!finished) {
    checkpoints.save();
    throw nn::Error("stopped at {:.0f}% and saved {}: add --resume to continue",
                    100 * training.share_done(), folder.checkpoint().string());
  }

  try {
    if (arguments.explain) print(explain_end(training));
    print(describe_result(training));
    const auto names = add_results(training, folder, command, stopwatch);
    print(fmt::format("Done in {}. {} holds:\n  {}\n", duration_text(stopwatch.seconds()),
                      printable((folder.path() / "").string()), nn::join(names, " ")));
    folder.commit();
  } catch (const std::exception& error) {
    if (stopwatch.seconds() < seconds_worth_saving) throw;
    folder.discard();
    checkpoints.save();
    throw nn::Error("{}; the training is saved, and --resume writes the results", error.what());
  }
}

}  // namespace

int train_main(int argc, const char* const* argv) {
  return run_with_arguments(argc, argv, [&](const TrainArguments& arguments) {
    const models::Cluster cluster = join_cluster();
    // A bare --resume does not say how the run began, but its run.json will.
    const std::string run = arguments.out_folder() / "run.json";
    const bool is_bare = arguments.config.empty() && arguments.corpus.empty();
    const std::string command = is_bare
                                    ? shell_command(std::array{argv[0], "--config", run.c_str()})
                                    : shell_command({argv, argv + argc});
    cluster.rank == 0 ? lead(arguments, cluster, command) : assist(arguments, cluster);
    leave_cluster(cluster);
  });
}

}  // namespace cli
