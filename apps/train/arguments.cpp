#include "apps/train/arguments.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "models/train/resolve.hpp"

namespace cli {
namespace {

constexpr const char* examples = R"(Examples:
  train --config configs/royal_family.json --explain    twelve sentences, every number shown
  train --corpus book.txt.gz                            word2vec with settings that suit the text
  train --corpus book.txt --set model.type=skip_gram --set model.dimensions=300
  train --out out/book --resume                         go on after Ctrl-C or a crash)";

}  // namespace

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

}  // namespace cli
