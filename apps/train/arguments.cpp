#include "apps/train/arguments.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "apps/train/mpi.hpp"
#include "apps/train/output_folder.hpp"
#include "models/training.hpp"
#include "models/vectors/load.hpp"
#include "models/vectors/model_file.hpp"

namespace cli {
namespace {

constexpr const char* examples = R"(Examples:
  train --config configs/royal_family.json --explain    twelve sentences, every number shown
  train --corpus book.txt.gz                            word2vec with settings that suit the text
  train --corpus book.txt --set model.type=cbow --set model.dimensions=300
  train --out out/book --resume                         go on after Ctrl-C or a crash)";

models::Config changed(models::Config config, const TrainArguments& arguments) {
  const auto stray = models::unused_settings(config);
  if (const auto& files = arguments.corpus; !files.empty()) {
    config.corpus.path = files.size() == 1 ? nn::TextOrList(files[0]) : files;
    config.corpus.resolve_paths(std::filesystem::current_path());
  }
  std::set<std::string> kept(stray.begin(), stray.end());
  for (const std::string& setting : arguments.settings) {
    const auto equals = setting.find('=');
    config.set(*kept.insert(setting.substr(0, equals)).first, setting.substr(equals + 1));
  }
  // Choosing another model also gives up the settings that only the first had.
  for (const std::string& key : models::unused_settings(config)) {
    if (!kept.contains(key) && !kept.contains(key.substr(0, key.find('.'))))
      config.set(key, "null");
  }
  return config;
}

// The network and the token rules of the model to extend, if it is one of ours.
models::Config inherited(const nn::Path& start_from) {
  models::Config config;
  nn::Safetensors file;
  file.metadata = models::load_vector_file(start_from).metadata;
  if (!file.metadata.contains("config")) return config;
  const models::Config old = models::stored_config(file);
  config.model = old.model;
  config.corpus.tokenizer = old.corpus.tokenizer;
  if (!old.corpus.stop_file()) config.corpus.stop_words = old.corpus.stop_words;
  // Without one, a model that only an optimizer put on the layer graph would lose its settings.
  config.training.optimizer = old.training.optimizer;
  return config;
}

}  // namespace

models::Config TrainArguments::read_config() const {
  const nn::Path checkpoint = out_folder() / checkpoint_name;
  std::optional<models::Config> stopped;
  if (resume && exists(checkpoint))
    stopped = models::stored_config(nn::Safetensors::open(checkpoint));

  models::Config start;
  if (!config.empty()) {
    start = models::Config::load(config);
  } else if (corpus.empty()) {
    if (!stopped && !exists(out_folder() / "run.json"))
      throw nn::Error("{} holds no run to resume", out_folder().string());
    start = stopped ? *stopped : models::Config::load(out_folder() / "run.json");
  } else if (const auto old = changed(start, *this).training.start_from;
             old && models::model_path(*old).extension() == ".safetensors") {
    start = inherited(*old);
  }
  models::Config result = changed(start, *this);
  if (auto& deterministic = result.training.deterministic;
      !deterministic && (stopped || is_under_mpirun())) {
    deterministic = stopped ? stopped->training.deterministic : true;
  }
  return result;
}

nn::Path TrainArguments::out_folder() const {
  if (!out.empty()) return out;
  if (config.empty() && corpus[0] == "-") return "out/stdin";
  nn::Path name = (absolute(nn::Path(config.empty() ? corpus[0] : config)) / "")
                      .lexically_normal()
                      .parent_path()
                      .filename();
  for (const char* packing : {".gz", ".bz2", ".xz", ".zst", ".zip"}) {
    if (name.extension() == packing) name = name.stem();
  }
  return "out" / name.stem();
}

int run_with_arguments(int argc, const char* const* argv,
                       const std::function<void(const TrainArguments&)>& body) {
  TrainArguments arguments;
  CLI::App app("Trains word vectors, and writes them with a report.", "train");
  app.footer(examples);
  app.add_option("--config", arguments.config, "A JSON file of settings")->type_name("FILE");
  app.add_option("--corpus", arguments.corpus, "Text files or folders, or - for standard input")
      ->type_name("FILE");
  app.add_option("--out", arguments.out, "Where results go; by default out/NAME")->type_name("DIR");
  app.add_option("--set", arguments.settings, "Changes one setting, such as model.window=3")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--explain", arguments.explain, "Walks through the run with its own numbers");
  app.add_flag("--resume", arguments.resume, "Continues from the checkpoint in the output folder");
  app.add_flag("--quiet", arguments.quiet, "Shows no progress");
  app.add_flag("--schema", arguments.schema, "Prints the JSON Schema of all settings");
  return run_program(app, argc, argv, [&] {
    if (arguments.schema) return print(models::Config::schema().dump(2) + "\n");
    if (arguments.config.empty() && arguments.corpus.empty() &&
        (!arguments.resume || arguments.out.empty())) {
      throw UsageError("give --config FILE or --corpus FILE");
    }
    for (const std::string& setting : arguments.settings) {
      if (setting.find('=') == std::string::npos)
        throw UsageError("--set needs KEY=VALUE, not " + setting);
    }
    body(arguments);
  });
}

}  // namespace cli
