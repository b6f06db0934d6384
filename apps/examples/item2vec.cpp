// item2vec: an item predicts the others in its basket. Its vector is its own row plus its aisle's,
// so cider, which nobody has bought yet, still lands among the drinks.
#include <nn/nn.hpp>

int main() {
  const std::vector<std::string> names{"beer",  "wine",  "cider", "crisps", "nuts",
                                       "flour", "sugar", "soap",  "sponge"};
  const std::vector<nn::Id> aisle_of{0, 0, 0, 1, 1, 1, 1, 2, 2};  // Drinks, food, household.
  enum : nn::Id { beer, wine, cider, crisps, nuts, flour, sugar, soap, sponge, items };
  const std::vector<std::vector<nn::Id>> baskets{
      {beer, crisps, nuts},   {wine, crisps, nuts}, {beer, crisps}, {wine, nuts},
      {beer, nuts},           {wine, crisps},       {flour, sugar}, {flour, sugar, soap},
      {flour, sugar, sponge}, {soap, sponge}};

  std::vector<nn::Id> bought, aisles, together;
  std::vector<nn::Index> counts(items);
  for (const auto& basket : baskets) {
    for (const nn::Id one : basket) {
      ++counts[one];
      for (const nn::Id other : basket) {
        if (other == one) continue;
        bought.push_back(one);
        aisles.push_back(aisle_of[one]);
        together.push_back(other);
      }
    }
  }

  const auto item = nn::Input(1), aisle = nn::Input(1), target = nn::Input(items);
  const auto rows = nn::Add()({nn::Embedding(items, 8)(item), nn::Embedding(3, 8)(aisle)});
  const auto vector = nn::Flatten()(rows);
  nn::Model model({item, aisle, target}, nn::NegativeSampling(counts)({vector, target}));
  model.compile(nn::Adam({.learning_rate = 0.02, .lazy = true}), nn::OutputAsLoss());
  const auto history = model.fit({nn::ids(bought), nn::ids(aisles), nn::one_hot(together, items)},
                                 {}, {.epochs = 200});
  fmt::print("first loss: {:.4f}\nlast loss: {:.4f}\n", history["loss"].front(),
             history["loss"].back());

  // A model made of the same layers shares their weights.
  std::vector<nn::Id> all(items);
  std::iota(all.begin(), all.end(), 0);
  const nn::Tensor vectors =
      nn::Model({item, aisle}, vector).predict({nn::ids(all), nn::ids(aisle_of)});
  const auto units = vectors / sqrt(sum(square(vectors), -1, true));
  const auto cosines = matmul(units, transpose(units));
  const auto nearest = argmax((cosines - 2 * nn::one_hot(all, items)).value());  // Not itself.
  for (const nn::Id id : all) fmt::print("{} is like {}\n", names[id], names[nearest[id]]);
}
