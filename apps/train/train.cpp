#include "apps/train.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <atomic>
#include <csignal>
#include <nlohmann/json.hpp>
#include <span>

#include "apps/common/program.hpp"
#include "apps/explain/explain.hpp"
#include "apps/report/run_pictures.hpp"
#include "apps/train/messages.hpp"
#include "apps/train/mpi.hpp"
#include "apps/train/progress_bar.hpp"
#include "models/run/run.hpp"
#include "models/train/resolve.hpp"

namespace cli {
namespace {

struct TrainArguments : models::RunRequest {
  bool explain = false;
  std::string example;
  std::string program;
  bool quiet = false;
  bool schema = false;
};

constexpr const char* examples = R"(Examples:
  train --config configs/royal_family.json --explain    twelve sentences, every number shown
  train --corpus book.txt.gz                            word2vec with settings that suit the text
  train --corpus book.txt --set model.type=skip_gram --set model.dimensions=300
  train --out out/book --resume                         go on after Ctrl-C or a crash)";

// Parses the command line and calls `body`; see `run_program`.
int run_with_arguments(int argc, const char* const* argv,
                       const std::function<void(const TrainArguments&)>& body) {
  TrainArguments arguments;
  CLI::App app("Trains word vectors, and writes them with a report.", "train");
  app.footer(examples);
  app.add_option("--config", arguments.config, "A JSON file of settings")->type_name("FILE");
  app.add_option("--corpus", arguments.corpus, "Text files or folders, or - for standard input")
      ->type_name("FILE");
  app.add_option("--out", arguments.out, "Where results go; by default out/NAME")->type_name("DIR");
  app.add_option("--set", arguments.settings, "Changes settings, such as model.window=3")
      ->type_name("KEY=VALUE");
  app.add_flag("--explain", arguments.explain, "Walks through the run with its own numbers");
  app.add_option("--example", arguments.example,
                 "The same for this example, such as king or \"king -> queen\"")
      ->type_name("WORDS");
  app.add_flag("--resume", arguments.resume, "Continues from the checkpoint in the output folder");
  app.add_flag("--overwrite", arguments.overwrite,
               "Replaces an earlier result, which is otherwise kept");
  app.add_flag("--quiet", arguments.quiet, "Shows no progress");
  app.add_flag("--schema", arguments.schema, "Prints the JSON Schema of all settings");
  return run_program(app, argc, argv, [&] {
    if (arguments.schema) return print(models::config_schema().dump(2) + "\n");
    if (arguments.config.empty() && arguments.corpus.empty() &&
        (!arguments.resume || arguments.out.empty())) {
      throw UsageError("give --config FILE or --corpus FILE");
    }
    for (const std::string& setting : arguments.settings) {
      if (setting.find('=') == std::string::npos)
        throw UsageError("--set needs KEY=VALUE, not " + setting);
    }
    arguments.explain = arguments.explain || !arguments.example.empty();
    body(arguments);
  });
}

// As it was typed, such as "./run train"; but results are shared, so they name no whole path.
std::string program_name(const nn::Path& typed) {
  return typed.is_absolute() || typed.native().starts_with("..") ? typed.filename() : typed;
}

std::string shell_command(std::span<const char* const> arguments) {
  std::vector<std::string> words{program_name(arguments[0])};
  for (const std::string_view argument : arguments.subspan(1)) {
    if (argument != "--resume") words.push_back(nn::shell_word(argument));
  }
  return nn::join(words, " ");
}

std::atomic<bool> stop_asked = false;

void ask_to_stop(int /*signal*/) { stop_asked = true; }

void handle_stops(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup a hang-up is ignored, and should stay so.
    if (std::signal(signal, handler) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
}

// While this exists, Ctrl-C, SIGTERM and a hang-up only ask for a stop.
struct StopSignals {
  StopSignals() { handle_stops(ask_to_stop); }
  ~StopSignals() { handle_stops(SIG_DFL); }
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
};

// The other ranks train in step with the first, and leave the terminal and the files to it.
void assist(const TrainArguments& arguments, const models::Cluster& cluster) {
  models::Run run(arguments, {.cluster = cluster});
  const StopSignals signals;
  try {
    run.train([&] { return !stop_asked; });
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

  bool has_advised = false;
  const bool finished = run.train([&] {
    if (const std::string advice = training.engine().advice(); !advice.empty() && !has_advised) {
      has_advised = true;
      bar.clear();
      print(describe_advice(advice));
    }
    bar.training(training);
    return !stop_asked;
  });
  bar.clear();
  if (!finished) {
    throw nn::Error("stopped at {:.0f}% and saved {}: add --resume to continue",
                    100 * training.share_done(), run.checkpoint_path().string());
  }
  const auto published = run.publish([&](models::OutputFolder& folder) {
    if (arguments.explain) print(explain_end(training, arguments.example));
    print(describe_result(training));
    add_pictures(training, folder, arguments.program);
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
    arguments.program = program_name(argv[0]);
    cluster.rank == 0 ? lead(arguments, cluster) : assist(arguments, cluster);
    leave_cluster(cluster);
  });
}

}  // namespace cli
