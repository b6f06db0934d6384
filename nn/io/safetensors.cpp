#include "nn/io/safetensors.hpp"

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "nn/base/error.hpp"

namespace nn {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::string_view format_version = "2";
constexpr std::string_view no_checksum = "0000000000000000";
constexpr std::string_view checksum_key = R"("wordloom_checksum":")";
constexpr std::uint64_t largest_header = 100'000'000;  // The format's own limit.

Index element_size(const std::string& dtype) {
  if (dtype.ends_with("64")) return 8;
  if (dtype.ends_with("32")) return 4;
  return dtype.ends_with("16") ? 2 : 1;
}

// The header counts too, with the checksum's own digits as zeros.
std::string checksum_digits(std::string header, const std::vector<std::string_view>& arrays) {
  if (const auto at = header.find(checksum_key); at != std::string::npos) {
    header.replace(at + checksum_key.size(), no_checksum.size(), no_checksum);
  }
  std::uint64_t sum = checksum(header);
  for (const auto bytes : arrays) sum = bytes.empty() ? sum : checksum(bytes, sum);
  return fmt::format("{:016x}", sum);
}

Index whole_number(const nlohmann::json& json) {
  if (!json.is_number_unsigned() || json.get<Index>() < 0) throw Error("a size is not a count");
  return json.get<Index>();
}

Safetensors::Array read_array(const std::string& name, const nlohmann::json& entry,
                              std::string_view data) {
  Safetensors::Array array{entry.at("dtype").get<std::string>(), {}, {}};
  const Index first = whole_number(entry.at("data_offsets").at(0));
  const Index last = whole_number(entry.at("data_offsets").at(1));
  if (first > last || last > std::ssize(data)) {
    throw CutShort("{} ends at byte {} of the data, but there are only {}: the file is cut short",
                   name, last, data.size());
  }
  Index size = element_size(array.dtype);
  array.bytes = data.substr(first, last - first);
  bool overflowed = false;
  for (const auto& extent : entry.at("shape")) {
    array.shape.push_back(whole_number(extent));
    overflowed |= __builtin_mul_overflow(size, array.shape.back(), &size);
  }
  if (overflowed || size != last - first) {
    throw Error("the shape of {} does not fit its {} bytes", name, last - first);
  }
  return array;
}

void read_contents(std::string_view bytes, Safetensors& file, bool checks_sum) {
  std::uint64_t header_size = 0;
  if (bytes.size() < 8) throw Error("it has only {} bytes", bytes.size());
  std::memcpy(&header_size, bytes.data(), 8);
  if (header_size > std::min<std::uint64_t>(bytes.size() - 8, largest_header)) {
    throw Error("its header claims {} bytes, in a file of {}", header_size, bytes.size());
  }
  const auto header = bytes.substr(8, header_size);
  const auto data = bytes.substr(8 + header_size);
  const auto entries = nlohmann::json::parse(header, [](int depth, auto, const auto&) {
    if (depth > 4) throw Error("its header is nested too deeply");
    return true;
  });
  if (!entries.is_object()) throw Error("its header is not a JSON object");

  std::vector<std::string_view> stored;
  for (const auto& [name, entry] : entries.items()) {
    if (name == "__metadata__") {
      if (!entry.is_null()) entry.get_to(file.metadata);
    } else {
      stored.push_back((file.arrays[name] = read_array(name, entry, data)).bytes);
    }
  }
  std::ranges::sort(stored, {}, [](auto view) { return std::pair(view.data(), view.size()); });
  const char* end = data.data();
  for (const auto view : stored) {
    if (view.data() != end)
      throw Error("its arrays overlap or leave a gap at byte {}", end - bytes.data());
    end += view.size();
  }
  if (end != data.data() + data.size())
    throw Error("it has stray data from byte {}", end - bytes.data());

  // Not every writer pads the header so that the arrays are aligned.
  for (auto& [name, array] : file.arrays) {
    if (array.bytes.empty() ||
        reinterpret_cast<std::uintptr_t>(array.bytes.data()) % element_size(array.dtype) == 0)
      continue;
    const auto copy =
        std::make_shared<const std::vector<char>>(array.bytes.begin(), array.bytes.end());
    file.keep.push_back(copy);
    array.bytes = {copy->data(), copy->size()};
  }

  auto& metadata = file.metadata;
  if (!metadata.contains("wordloom_version") && !metadata.contains("wordloom_checksum")) return;
  if (metadata["wordloom_version"] != "1" && metadata["wordloom_version"] != format_version) {
    throw Error("it has format version \"{}\", and this Wordloom reads up to {}",
                metadata["wordloom_version"], format_version);
  }
  if (checks_sum && metadata["wordloom_checksum"] != checksum_digits(std::string(header), stored)) {
    if (!header.starts_with(entries.dump()))
      throw Error(
          "another program has saved it again, so its checksum no longer holds: save it without "
          "the keys wordloom_checksum and wordloom_version in its metadata");
    throw Error("its {} bytes do not match their checksum: the file is damaged", bytes.size());
  }
}

template <class Contents>
Safetensors load(const Path& path, bool checks_sum) {
  const auto contents = std::make_shared<const Contents>(path);
  auto file = Safetensors::parse(contents->bytes(), path.string(), checks_sum);
  file.keep.push_back(contents);
  return file;
}

}  // namespace

Safetensors Safetensors::open(const Path& path) { return load<FileCopy>(path, true); }
Safetensors Safetensors::map(const Path& path, bool checks_sum) {
  return load<MappedFile>(path, checks_sum);
}

Safetensors Safetensors::parse(std::string_view bytes, std::string source, bool checks_sum) {
  Safetensors file;
  file.source = std::move(source);
  try {
    read_contents(bytes, file, checks_sum);
  } catch (Error& error) {
    error.add_context("cannot read " + file.source);
    throw;
  } catch (const nlohmann::json::exception& error) {
    throw Error("cannot read {}: its header is damaged: {:.300}", file.source, error.what());
  }
  return file;
}

void Safetensors::write(const ByteSink& sink) const {
  nlohmann::json entries = {{"__metadata__", metadata}};
  entries["__metadata__"]["wordloom_version"] = format_version;
  entries["__metadata__"]["wordloom_checksum"] = no_checksum;

  // Widest elements first: the format allows no gaps, and this keeps every array aligned.
  std::vector<std::string_view> stored;
  std::size_t offset = 0;
  for (const Index width : {8, 4, 2, 1}) {
    for (const auto& [name, array] : arrays) {
      if (element_size(array.dtype) != width) continue;
      entries[name] = {{"dtype", array.dtype},
                       {"shape", array.shape},
                       {"data_offsets", {offset, offset + array.bytes.size()}}};
      offset += array.bytes.size();
      stored.push_back(array.bytes);
    }
  }
  std::string header = entries.dump();
  header.resize(divide_up(8 + std::ssize(header), 64) * 64 - 8, ' ');
  header.replace(header.find(checksum_key) + checksum_key.size(), no_checksum.size(),
                 checksum_digits(header, stored));

  const std::uint64_t header_size = header.size();
  sink(bytes_of(std::span(&header_size, 1)));
  sink(header);
  for (const auto bytes : stored) sink(bytes);
}

const Safetensors::Array& Safetensors::array(const std::string& name,
                                             const std::string& dtype) const& {
  const auto found = arrays.find(name);
  if (found == arrays.end() || found->second.dtype != dtype) {
    throw Error("{} has no {} array named {}", source, dtype, name);
  }
  return found->second;
}

const std::string& Safetensors::text(const std::string& key) const& {
  const auto found = metadata.find(key);
  if (found == metadata.end()) throw Error("{} has no \"{}\" in its metadata", source, key);
  return found->second;
}

}  // namespace nn
