#include "tests/support/reference.hpp"

#include <fstream>

#include "tests/support/files.hpp"

namespace testing {
namespace {

std::vector<double> flattened(const nn::Json& json) {
  if (json.is_number()) return {json.get<double>()};
  std::vector<double> all;
  for (const auto& item : json) std::ranges::copy(flattened(item), std::back_inserter(all));
  return all;
}

double largest_gap(const auto& actual, const auto& expected) {
  double largest = actual.size() == expected.size() ? 0 : INFINITY;
  for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    const double difference = std::abs(double{actual[i]} - expected[i]);
    largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
  }
  return largest;
}

}  // namespace

nn::Json fixture(const std::string& name) {
  const auto own = source_file("tests/reference/" + name + ".json");
  return nn::Json::parse(
      std::ifstream(exists(own) ? own : data_file("reference/" + name + ".json")));
}

nn::Tensor tensor_of(const nn::Json& json) {
  nn::Shape shape;
  for (const auto* level = &json; level->is_array(); level = &level->front())
    shape.push_back(std::ssize(*level));
  const auto values = flattened(json);
  return {shape, std::vector<float>(values.begin(), values.end())};
}

std::map<std::string, nn::Tensor> tensors_of(const nn::Json& object) {
  std::map<std::string, nn::Tensor> tensors;
  for (const auto& [name, json] : object.items()) tensors[name] = tensor_of(json);
  return tensors;
}

double gap(const nn::Tensor& actual, const nn::Tensor& expected) {
  return actual.shape() == expected.shape() ? largest_gap(actual.values(), expected.values())
                                            : INFINITY;
}

double gap(const nn::Tensor& actual, const nn::Json& expected) {
  return largest_gap(actual.values(), flattened(expected));
}

double gap(const std::vector<double>& actual, const nn::Json& expected) {
  return largest_gap(actual, flattened(expected));
}

bool same_weights(const nn::Model& a, const nn::Model& b) {
  return std::ranges::equal(a.weights(), b.weights(), [](const auto& left, const auto& right) {
    return left.first == right.first && gap(left.second.value(), right.second.value()) == 0;
  });
}

}  // namespace testing
