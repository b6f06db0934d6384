#include "models/train/resolve.hpp"
#include "tests/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz::read_as_file(data, size, [](const nn::Path& path) {
    const auto resolved = models::resolve(models::Config::load(path), {1000}).flattened();
    models::Config again;
    for (const auto& [key, value] : resolved) again.set(key, value);
    fuzz::require(models::resolve(again, {1}).flattened().size() == resolved.size());
  });
}
