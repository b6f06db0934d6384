#include "ladder.hpp"

namespace lesson {
namespace {

// A word is a thing in a colour, such as "red hat", or a thing alone. The answer is always a
// colour.
constexpr int things = 12;
constexpr int colours = 4;
constexpr int length = 9;
constexpr int width = 24;

nn::Id word(nn::Index thing, nn::Index colour = colours) {
  return static_cast<nn::Id>(thing * (colours + 1) + colour);
}

enum class Game { anywhere, later, lookup };

nn::Batch sentences(Game game, int count, nn::Random random) {
  std::vector<nn::Id> words;
  std::vector<nn::Id> answers;
  for (int i = 0; i < count; ++i) {
    const auto named = random.permutation(things);
    const auto places = random.permutation(length - 1);
    const auto shades = random.permutation(colours);
    std::vector<nn::Id> sentence;
    for (int place = 0; place < length - 1; ++place)
      sentence.push_back(game == Game::lookup ? word(named[place], random.below(colours))
                                              : word(named[place]));
    const nn::Index right = game == Game::later ? std::max(places[0], places[1]) : places[0];
    const nn::Index wrong = std::min(places[0], places[1]);
    sentence[right] = word(named[right], shades[0]);
    if (game == Game::later) sentence[wrong] = word(named[wrong], shades[1]);
    sentence.push_back(word(named[game == Game::lookup ? right : length - 1]));
    words.insert(words.end(), sentence.begin(), sentence.end());
    answers.push_back(static_cast<nn::Id>(shades[0]));
  }
  return {nn::ids(words, {count, length}), nn::one_hot(answers, colours)};
}

class RungLayer : public nn::Layer {
 public:
  explicit RungLayer(Rung rung) : rung_(std::move(rung)) {}

  void build(const nn::Shapes& /*inputs*/) override {
    a_ = add_weight("a", {width, width}, "glorot_uniform");
    b_ = add_weight("b", {width, width}, "orthogonal");
  }

  nn::Variable call(const nn::Variables& inputs, nn::Context& /*context*/) override {
    return rung_(inputs[0], a_, b_);
  }

 private:
  Rung rung_;
  nn::Variable a_;
  nn::Variable b_;
};

}  // namespace

std::string play_games(const Rung& rung) {
  std::string scores;
  for (const auto& [game, name] :
       {std::pair{Game::anywhere, "anywhere"}, {Game::later, "later"}, {Game::lookup, "lookup"}}) {
    auto model =
        nn::Sequential(nn::Input(length),
                       {nn::Embedding(word(things, 0), width), nn::PositionEmbedding(),
                        nn::make<RungLayer>(rung).named("yours"), nn::Dense(colours, "softmax")});
    model.compile(nn::Adam(0.01), nn::CategoricalCrossEntropy(), {.metrics = {"accuracy"}});
    model.fit(sentences(game, 40'000, nn::Random(1)), {.epochs = 1, .batch_size = 64});
    if (!scores.empty()) scores += "   ";
    scores +=
        fmt::format("{} {:3.0f}%", name,
                    100 * model.evaluate(sentences(game, 2000, nn::Random(2))).at("accuracy"));
  }
  return scores;
}

}  // namespace lesson
