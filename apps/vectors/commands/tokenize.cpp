#include <utility>

#include "apps/vectors/commands.hpp"
#include "apps/vectors/input.hpp"
#include "apps/vectors/output/answer.hpp"
#include "models/io/bytes.hpp"

namespace cli::commands {

void tokenize(const VectorsOptions& options) {
  if (options.file == "-")
    throw UsageError("standard input cannot hold the model and the text too");
  const models::TrainedModel model = open_model(options.file);
  if (!model.pipeline)
    throw nn::Error("{} has no tokenizer: give an output folder of train, or its model file",
                    options.file);
  const models::Lexicon lexicon(model);
  const models::Vocabulary& vocabulary =
      model.network ? model.network->vocabulary : model.vectors.vocabulary();
  const models::ModelType* type = model.network ? model.network->type() : nullptr;
  const bool pools_rare = type != nullptr && type->pools_rare;

  models::ByteReader bytes("-");
  models::TextReader reader(bytes);
  nn::Index left_out = 0;
  std::string answer;
  for (std::string line; reader.read_line(line);) {
    std::vector<std::string> tokens = lexicon.tokens(line);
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
