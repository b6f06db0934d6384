#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/text/records.hpp"
#include "models/text/unicode.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

using Json = nlohmann::json;

bool is_word(const Json& value) { return value.is_string() || value.is_number(); }

bool is_text(const Json& value) {
  return is_word(value) || (value.is_array() && std::ranges::all_of(value, is_word));
}

std::string text_of(const Json& value) {
  if (!value.is_array()) return value.is_string() ? value.get<std::string>() : value.dump();
  std::string text;
  for (const Json& word : value) text.append(text.empty() ? "" : " ").append(text_of(word));
  return text;
}

std::string field_names(const Json& record) {
  std::vector<std::string> names;
  for (const auto& item : record.items()) names.push_back(item.key());
  return quoted_names(names);
}

}  // namespace

void read_json_field(TextReader& reader, const std::optional<std::string>& field,
                     const RecordSink& sink) {
  const bool chosen = field.has_value();
  bool found = false;
  std::optional<std::string> other_fields;
  std::string line;
  for (nn::Index number = 1; reader.read_line(line); ++number) {
    const Json record = Json::parse(line, nullptr, false);
    if (record.is_discarded() && trim(line).empty()) continue;
    if (record.is_discarded()) {
      throw nn::Error("{} line {} is not valid JSON; JSON Lines has one whole record on each line",
                      reader.name(), number);
    }
    const Json* value = &record;
    if (record.is_object()) {
      if (!chosen && record.size() > 1) {
        throw nn::Error("{} has several fields; set corpus.column to one of {}", reader.name(),
                        field_names(record));
      }
      const auto entry = chosen ? record.find(*field) : record.begin();
      if (entry == record.end() && !other_fields) other_fields = field_names(record);
      value = entry == record.end() ? nullptr : &*entry;
    }
    found = found || value != nullptr;
    const bool is_empty = value == nullptr || value->is_null();
    if (!is_empty && !is_text(*value)) {
      throw nn::Error("{} line {} holds neither text nor a list of words{}", reader.name(), number,
                      chosen ? fmt::format(" in the field \"{}\"", *field) : "");
    }
    std::string text = is_empty ? "" : text_of(*value);
    sink(text);
  }
  if (chosen && !found && other_fields) {
    throw nn::Error("{} has no field \"{}\"; set corpus.column to one of {}", reader.name(), *field,
                    *other_fields);
  }
}

}  // namespace models
