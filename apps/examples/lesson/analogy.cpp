#include "analogy.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace lesson {
namespace {

// The three bits of a person's id are their traits. The two words for each trait follow the people.
constexpr std::array names{"man", "woman", "king", "queen", "boy", "girl", "prince", "princess"};
constexpr int man = 0;
constexpr int woman = 1;
constexpr int king = 2;
constexpr int people = 8;
constexpr int traits = 3;
constexpr int words = people + 2 * traits;
constexpr int dimensions = 4;

// The standard's distributions give other numbers with another compiler.
int below(int limit, std::mt19937& random) { return static_cast<int>(random() % limit); }

std::vector<int> draw_noise(int target, std::mt19937& random) {
  std::vector<int> noise;
  while (noise.size() < 3) {
    const int word = below(words, random);
    if (word != target && std::ranges::count(noise, word) == 0) noise.push_back(word);
  }
  return noise;
}

Network train(const Step& step) {
  std::mt19937 random(1);
  Network network{Matrix(words, Vector(dimensions)), Matrix(dimensions, Vector(words))};
  for (Vector& row : network.first) {
    for (float& weight : row) weight = static_cast<float>(below(201, random) - 100) / 1000;
  }
  for (int round = 0; round < 10'000; ++round) {
    const int person = below(people, random);
    const int trait = below(traits, random);
    const int description = people + 2 * trait + (person >> trait & 1);
    step(network, person, description, draw_noise(description, random), 0.02F);
    step(network, description, person, draw_noise(person, random), 0.02F);
  }
  return network;
}

float squared_distance_from_sum(const Matrix& vectors, int person) {
  float total = 0;
  for (int d = 0; d < dimensions; ++d) {
    const float gap = vectors[king][d] - vectors[man][d] + vectors[woman][d] - vectors[person][d];
    total += gap * gap;
  }
  return total;
}

}  // namespace

std::string solve_analogy(const Step& step) {
  const Matrix vectors = train(step).first;
  int nearest = 0;
  for (int person = 1; person < people; ++person) {
    if (squared_distance_from_sum(vectors, person) < squared_distance_from_sum(vectors, nearest))
      nearest = person;
  }
  return std::string("king - man + woman is nearest to ") + names[nearest];
}

}  // namespace lesson
