#include "apps/train.hpp"

#include <algorithm>
#include <span>

#include "apps/explain/explain.hpp"
#include "apps/report/run_pictures.hpp"
#include "apps/train/arguments.hpp"
#include "apps/train/messages.hpp"
#include "apps/train/mpi.hpp"
#include "apps/train/progress_bar.hpp"
#include "apps/train/signals.hpp"
#include "models/run/run.hpp"

namespace cli {
namespace {

std::string shell_command(std::span<const char* const> arguments) {
  std::vector<std::string> words{nn::Path(arguments[0]).filename()};
  for (const std::string_view argument : arguments.subspan(1)) {
    if (argument != "--resume") words.push_back(nn::shell_word(argument));
  }
  return nn::join(words, " ");
}

// The other ranks train in step with the first, and leave the terminal and the files to it.
void assist(const TrainArguments& arguments, const models::Cluster& cluster) {
  models::Run run(arguments, {.cluster = cluster});
  const StopSignals signals;
  try {
    run.train([&] { return !signals.stop_was_asked(); });
  } catch (const nn::Diverged&) {
    return;  // Every rank finds that in the same round, and the first one reports it.
  }
}

void lead(const TrainArguments& arguments, const models::Cluster& cluster) {
  using enum models::Run::Start;
  ProgressBar bar(arguments.quiet);
  const auto on_setup = [&](nn::Index tokens) {
    bar.reading(tokens);
    return true;
  };
  models::Run run(arguments, {.on_setup = on_setup, .takes_snapshots = true, .cluster = cluster});
  models::Training& training = run.training();
  bar.clear();
  if (run.start() == finished_already) return print("This run has finished already.\n");
  const StopSignals signals;
  print(describe_run(training));
  if (arguments.resume) {
    print(run.start() == from_checkpoint
              ? fmt::format("Resuming at {:.0f}%.\n", 100 * training.share_done())
              : "There is no checkpoint, so the run starts from the beginning.\n");
  }
  if (arguments.explain) print(explain_start(training, arguments.example));

  const bool finished = run.train([&] {
    bar.training(training);
    return !signals.stop_was_asked();
  });
  bar.clear();
  if (!finished) {
    throw nn::Error("stopped at {:.0f}% and saved {}: add --resume to continue",
                    100 * training.share_done(), run.checkpoint_path().string());
  }
  const auto published = run.publish([&](models::OutputFolder& folder) {
    if (arguments.explain) print(explain_end(training, arguments.example));
    print(describe_result(training));
    add_pictures(training, folder);
  });
  print(describe_ending(run, published, arguments.folder()));
}

}  // namespace

int train_main(int argc, const char* const* argv) {
  return run_with_arguments(argc, argv, [&](TrainArguments arguments) {
    const models::Cluster cluster = join_cluster();
    // A bare --resume does not say how the run began, but its run.json will.
    const std::string run = arguments.folder() / "run.json";
    const bool is_bare = arguments.config.empty() && arguments.corpus.empty();
    arguments.command = is_bare ? shell_command(std::array{argv[0], "--config", run.c_str()})
                                : shell_command({argv, argv + argc});
    cluster.rank == 0 ? lead(arguments, cluster) : assist(arguments, cluster);
    leave_cluster(cluster);
  });
}

}  // namespace cli
