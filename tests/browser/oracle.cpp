// What the library says, for the page to be compared with.
//
//     browser_oracle case SEED FOLDER     writes the corpus of one of the laws' cases, and prints
//     its config browser_oracle pass MODEL WORD...   prints the values of each layer for that
//     input, as JSON browser_oracle tables MODEL         prints the weights, and the names of the
//     input table's rows
#include "models/formats/load.hpp"
#include "tests/laws/laws.hpp"

namespace {

nn::Json json_of(const nn::Tensor& tensor) {
  return {{"shape", tensor.shape()},
          {"values", std::vector(tensor.values().begin(), tensor.values().end())}};
}

nn::Tensors inputs_for(const models::TrainedModel& model, const nn::Graph& graph,
                       const std::vector<nn::Id>& ids) {
  const models::ModelType& type = *model.network->type();
  const nn::Shape& shape = graph.inputs()[0]->shape;
  nn::Tensors inputs;
  if (type.encode) inputs = type.encode({ids}, model.bags(), shape);
  if (type.prompt) inputs = type.prompt(ids, shape);
  // GloVe takes two words, and a sampled output a target, which changes nothing before it.
  while (inputs.size() < graph.inputs().size())
    inputs.push_back(nn::one_hot({ids[inputs.size() % ids.size()]}, shape.back()));
  return inputs;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  nn::Json answer;
  if (words.at(0) == "case") {
    const laws::Case one = laws::generate(std::stoll(words.at(1)));
    models::Config config = testing::changed({}, one.settings);
    config.corpus.path = words.at(2) + "/text";
    nn::write_file(config.corpus.paths()[0], nn::join(one.lines, "\n"));
    fmt::print("{}\n", config.to_json().dump());
    return 0;
  }
  const models::TrainedModel model = models::load_model(words.at(1));
  const nn::Graph graph = nn::Graph::restore(model.network->graph);
  if (words[0] == "tables") {
    const models::Bags bags = model.bags();
    for (const auto& [name, weight] : graph.weights())
      answer["weights"][name] = json_of(weight.value());
    for (nn::Index row = 0; row < bags.rows(); ++row) answer["rows"].push_back(bags.row_name(row));
    for (const std::string& word : model.network->vocabulary.words()) {
      nn::Entries bag;
      bags.add(word, bag);
      answer["bags"][word] = bag.columns;
    }
    const auto targets = model.has_labels() ? model.network->labels : model.network->vocabulary;
    answer["targets"] = std::vector(targets.words().begin(), targets.words().end());
  } else {
    std::vector<nn::Id> ids;
    for (const std::string& word : std::span(words).subspan(2))
      ids.push_back(model.network->vocabulary.find(word).value());
    const nn::Variables values = graph.trace(inputs_for(model, graph, ids));
    for (std::size_t i = 0; i < values.size(); ++i)
      answer[graph.steps()[i].name] = json_of(values[i].value());
  }
  fmt::print("{}\n", answer.dump());
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
