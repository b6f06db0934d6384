#include "apps/train.hpp"

#include <algorithm>
#include <span>

#include "apps/explain/explain.hpp"
#include "apps/terminal.hpp"
#include "apps/train/arguments.hpp"
#include "apps/train/checkpoints.hpp"
#include "apps/train/messages.hpp"
#include "apps/train/mpi.hpp"
#include "apps/train/progress_bar.hpp"
#include "apps/train/results.hpp"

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

// The other ranks train in step with the first, and leave the terminal and the files to it.
void assist(const TrainArguments& arguments, const models::Cluster& cluster) {
  models::Training training(arguments.read_config(), cluster);
  const nn::Path checkpoint = arguments.out_folder() / checkpoint_name;
  if (arguments.resume && exists(checkpoint)) training.resume(nn::Safetensors::open(checkpoint));
  const Checkpoints signals(training, {});
  training.run([] { return !Checkpoints::stop_was_asked(); });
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

  ProgressBar bar(arguments.quiet);
  models::Training training(config, cluster, [&](nn::Index tokens) { bar.reading(tokens); });
  check_results(training, folder);
  if (has_checkpoint) training.resume(nn::Safetensors::open(folder.checkpoint()));
  Checkpoints checkpoints(training, folder.checkpoint());
  bar.clear();
  print(describe_run(training));
  if (arguments.resume) {
    print(has_checkpoint ? fmt::format("Resuming at {:.0f}%.\n", 100 * training.share_done())
                         : "There is no checkpoint, so the run starts from the beginning.\n");
  }
  if (arguments.explain) print(explain_start(training));

  const bool finished = training.run([&] {
    bar.training(training);
    checkpoints.save_if_due();
    return !Checkpoints::stop_was_asked();
  });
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
    cluster.rank == 0 ? lead(arguments, cluster, shell_command({argv, argv + argc}))
                      : assist(arguments, cluster);
    leave_cluster(cluster);
  });
}

}  // namespace cli
