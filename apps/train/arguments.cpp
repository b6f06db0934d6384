#include "apps/train/arguments.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "apps/train/output_folder.hpp"
#include "nn/error.hpp"
#include "nn/safetensors.hpp"

namespace cli {
namespace {

constexpr const char* examples = R"(Examples:
  train --config configs/royal_family.json --explain    twelve sentences, every number shown
  train --corpus book.txt.gz                            word2vec with settings that suit the text
  train --corpus book.txt --set model.type=cbow --set model.dimensions=300
  train --out out/book --resume                         go on after Ctrl-C or a crash)";

}  // namespace

models::Config TrainArguments::read_config() const {
  models::Config result;
  if (!config.empty()) {
    result = models::Config::load(config);
  } else if (corpus.empty()) {
    const auto checkpoint = nn::Safetensors::open(out_folder() / checkpoint_name);
    result.merge(nn::parse_json(checkpoint.text("config"), checkpoint.source), "/");
  }
  if (!corpus.empty()) {
    result.corpus.path = corpus.size() == 1 ? nn::TextOrList(corpus[0]) : corpus;
    result.corpus.resolve_paths(std::filesystem::current_path());
  }
  for (const std::string& setting : settings) {
    const auto equals = setting.find('=');
    result.set(setting.substr(0, equals), setting.substr(equals + 1));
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
