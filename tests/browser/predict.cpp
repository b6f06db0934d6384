// browser_predict MODEL ID prints what a saved skip-gram model predicts for one word.
#include <fmt/format.h>

#include <string>

#include "nn/nn.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const nn::Model model = nn::Model::load(argv[1]);
  const nn::Tensor prediction =
      model.predict(nn::one_hot({std::stoi(argv[2])}, model.inputs()[0]->shape[1]));
  for (const float probability : prediction.values()) fmt::print("{}\n", probability);
}
