#include <utility>

#include "apps/vectors/commands.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/notices.hpp"
#include "models/formats/model_file.hpp"
#include "models/formats/pipeline_file.hpp"
#include "models/io/bytes.hpp"

namespace cli::commands {

void tokenize(const VectorsOptions& options) {
  if (options.file == "-")
    throw UsageError("standard input cannot hold the model and the text too");
  const auto model = open_vectors(options.file).model;
  const auto pipeline = model ? models::read_pipeline(*model) : std::nullopt;
  if (!pipeline)
    throw nn::Error("{} has no tokenizer: give an output folder of train, or its model file",
                    options.file);
  const models::Analyzer analyzer(*pipeline);
  const models::Vocabulary vocabulary = models::read_network_vocabulary(*model);
  const bool pools_rare =
      model->metadata.contains("run") &&
      nn::parse_json(model->text("run"), options.file).contains("unknown_share");

  models::ByteReader bytes("-");
  models::TextReader reader(bytes);
  nn::Index left_out = 0;
  std::string answer;
  for (std::string line; reader.read_line(line);) {
    std::vector<std::string> tokens = analyzer.tokens(line);
    const auto is_rare = [&](const std::string& token) {
      return !options.all && !vocabulary.find(token);
    };
    if (pools_rare) std::ranges::replace_if(tokens, is_rare, std::string(models::unknown_word));
    left_out += static_cast<nn::Index>(std::erase_if(tokens, is_rare));
    answer += Answer{nn::join(tokens, " ") + "\n", tokens}.rendered(options.json);
    if (answer.size() > 1 << 16) print(std::exchange(answer, {}));
  }
  print(answer);
  if (left_out > 0)
    notice(fmt::format("left out {} tokens that are not in the vocabulary; --all keeps them",
                       nn::with_commas(left_out)));
}

}  // namespace cli::commands
