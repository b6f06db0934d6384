#include "models/formats/load.hpp"
#include "models/query/neighbours.hpp"
#include "nn/cpu/kernels.hpp"
#include "tests/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz::read_as_file(data, size, [](const nn::Path& path) {
    const auto vectors = models::load_vectors(path);
    fuzz::require(vectors.size() > 0 && nn::kernels::all_finite(vectors.values()));
    fuzz::require(vectors.size() == vectors.vocabulary().size());
    fuzz::require(std::ssize(nearest(vectors, 0, vectors.size())) == vectors.size() - 1);
  });
}
