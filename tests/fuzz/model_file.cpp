#include "models/formats/model_file.hpp"

#include "nn/cpu/kernels.hpp"
#include "tests/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz::read_as_file(data, size, [&](const nn::Path&) {
    // Not mapped but on the heap, where the sanitizer sees a read past the end.
    const std::vector<char> bytes(data, data + size);
    const auto file = nn::Safetensors::parse({bytes.data(), size}, "input");
    const auto vectors = models::read_model(file).vectors;
    fuzz::require(nn::kernels::all_finite(vectors.values()));
    for (nn::Index i = 0; i < vectors.size(); ++i) {
      fuzz::require(vectors.find(vectors.word(i)).has_value());
    }
  });
}
