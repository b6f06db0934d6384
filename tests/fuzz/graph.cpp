// The input is a model file's graph, given the weights that the royal family's models have.
#include "nn/io/safetensors.hpp"
#include "nn/nn.hpp"
#include "tests/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz::read_as_file(data, size, [&](const nn::Path&) {
    nn::Safetensors file;
    for (const auto& [name, shape] :
         std::map<std::string, nn::Shape>{{"hidden/kernel", {21, 2}},
                                          {"hidden/bias", {2}},
                                          {"hidden/embeddings", {21, 2}},
                                          {"output/kernel", {2, 21}},
                                          {"output/bias", {21}},
                                          {"output/embeddings", {21, 2}},
                                          {"output/counts", {21}}}) {
      nn::store_tensor(file, "weights/" + name, nn::Tensor::full(shape, 1));
    }
    file.metadata["graph"].assign(data, data + size);
    const nn::Graph model = nn::Graph::restore(file);
    model.store(file);
    fuzz::require(nn::Graph::restore(file).count_params() == model.count_params());
  });
}
