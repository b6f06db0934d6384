#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/io/records.hpp"
#include "models/io/table.hpp"
#include "models/io/unicode.hpp"

namespace models {
namespace {

using Json = nlohmann::json;

bool is_surrogate(std::string_view text, std::string_view second_digits) {
  return text.size() >= 6 && (text.starts_with("\\ud") || text.starts_with("\\uD")) &&
         second_digits.find(text[3]) != std::string::npos;
}

// Python writes two things that JSON forbids: NaN or Infinity, and half of an emoji that was cut.
// Numbers become strings, which keep all their digits.
std::string repaired(std::string_view text) {
  std::string result;
  for (bool in_string = false; !text.empty();) {
    std::size_t size = text[0] == '\\' ? std::min<std::size_t>(2, text.size()) : 1;
    std::string_view replacement = text.substr(0, size);
    if (text[0] == '"') in_string = !in_string;
    if (is_surrogate(text, "89abAB") && is_surrogate(text.substr(6), "cdefCDEF")) {
      replacement = text.substr(0, size = 12);
    } else if (is_surrogate(text, "89abcdefABCDEF")) {
      size = 6;
      replacement = " ";
    }
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (in_string || !text.starts_with(word)) continue;
      size = word.size();
      replacement = "null";
    }
    const bool is_number =
        !in_string && size == 1 && text.substr(0, 1).find_first_of("-0123456789") == 0;
    if (is_number) size = std::min(text.find_first_not_of("+-.0123456789eE"), text.size());
    result += is_number ? fmt::format("\"{}\"", text.substr(0, size)) : replacement;
    text.remove_prefix(size);
  }
  return result;
}

// A double holds 15 digits.
bool has_rounded_number(const Json& value) {
  if (value.is_number_float()) return std::abs(value.get<double>()) > 1e6;
  return value.is_structured() && std::ranges::any_of(value, has_rounded_number);
}

Json parse(std::string_view text) {
  Json json = Json::parse(text, [](int depth, auto, const auto&) { return depth < 64; }, false);
  return json.is_discarded() || has_rounded_number(json)
             ? Json::parse(repaired(text), nullptr, false)
             : json;
}

// A line of JSON Lines may be an array too: a list of tokens.
bool starts_as_array(TextReader& reader) {
  const std::string_view start = trim(reader.peek());
  if (!start.starts_with('[')) return false;
  const std::string_view inside = trim(start.substr(1));
  if (inside.starts_with('{') || inside.starts_with('[')) return true;
  const std::size_t end = start.find('\n');
  return end == std::string::npos ? unpacked_name(reader.name()).extension() == ".json"
                                  : !trim(start.substr(0, end)).ends_with(']');
}

// Gives the text and the line of each record, without holding more than one.
void for_each_record(TextReader& reader,
                     const std::function<void(std::string_view, nn::Index)>& visit) {
  const int outside = starts_as_array(reader) ? 1 : 0;
  int depth = 0;
  bool in_string = false;
  bool is_escaped = false;
  nn::Index line = 1;
  nn::Index first_line = 1;
  std::string record;
  const auto end_record = [&] {
    if (!trim(record).empty()) visit(record, first_line);
    record.clear();
  };
  for (std::string_view block; !(block = reader.read()).empty();) {
    for (const char byte : block) {
      line += byte == '\n' ? 1 : 0;
      if (in_string && byte != '\n') {
        in_string = is_escaped || byte != '"';
        is_escaped = !is_escaped && byte == '\\';
        record += byte;
        continue;
      }
      const bool was_outside = depth < outside;
      depth += byte == '[' || byte == '{' ? 1 : byte == ']' || byte == '}' ? -1 : 0;
      const bool separates = depth == outside && byte == (outside == 1 ? ',' : '\n');
      if (in_string || separates || (was_outside != (depth < outside) && outside == 1)) {
        end_record();
      } else if (!record.empty() || (byte != ' ' && byte != '\n')) {
        if (record.empty()) first_line = line;
        record += byte;
      }
      in_string = byte == '"';
    }
    if (record.size() > longest_record) {
      throw nn::Error("{} line {} is longer than {} MiB, the limit for one record", reader.name(),
                      first_line, longest_record >> 20);
    }
  }
  end_record();
  if (depth != 0) throw nn::Error("{} is cut short: its JSON array never ends", reader.name());
}

bool is_word(const Json& value) { return value.is_primitive(); }

bool is_text(const Json& value) {
  return is_word(value) || (value.is_array() && std::ranges::all_of(value, is_word));
}

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void add_names(const Json& value, const std::string& prefix, std::vector<std::string>& names) {
  if (value.is_array() && !value.empty() && value[0].is_object())
    return add_names(value[0], prefix, names);
  if (!value.is_object()) return names.push_back(prefix);
  for (const auto& item : value.items())
    add_names(item.value(), prefix + (prefix.empty() ? "" : ".") + item.key(), names);
}

std::string field_names(const Json& record) {
  std::vector<std::string> names;
  add_names(record, "", names);
  return quoted_names(names);
}

// A path such as product.id leads into objects, and through a list of them to a list.
std::optional<Json> field_at(const Json& value, const std::string& path) {
  if (value.is_array()) {
    Json list = Json::array();
    for (const Json& element : value) {
      if (auto found = field_at(element, path); found && !found->is_null()) list.push_back(*found);
    }
    return list.empty() && !value.empty() ? std::nullopt : std::optional<Json>(std::in_place, list);
  }
  if (!value.is_object()) return std::nullopt;
  if (value.contains(path)) return std::optional<Json>(std::in_place, value[path]);
  const std::string first = path.substr(0, path.find('.'));
  if (first == path || !value.contains(first)) return std::nullopt;
  return field_at(value[first], path.substr(first.size() + 1));
}

}  // namespace

bool starts_as_json_lines(std::string_view start) {
  start = start.substr(std::min(start.find_first_not_of(" \t\n"), start.size()));
  if (!start.starts_with('{')) return false;
  // The first line may be longer than what has been read.
  const std::size_t end = start.find('\n');
  return (end == std::string::npos && start.starts_with("{\"")) ||
         parse(start.substr(0, end)).is_object();
}

void read_json_records(TextReader& reader, const Selection& selection, const RecordSink& sink) {
  std::optional<std::string> name = selection.column;
  bool found = false;
  std::optional<std::string> other_fields;
  std::vector<bool> has_key(selection.keys.size());  // Any one record may lack it.
  std::optional<std::string> missing_key;
  for_each_record(reader, [&](std::string_view source, nn::Index line) {
    Json record = parse(source);
    if (record.is_discarded()) {
      throw nn::Error(
          "{} line {} is not valid JSON; if the file is plain text, set corpus.format to \"text\"",
          reader.name(), line);
    }
    Record result{.line = line};
    for (std::size_t i = 0; i < selection.keys.size(); ++i) {
      auto entry = record.is_object() ? field_at(record, selection.keys[i]) : std::nullopt;
      if (!has_key[i] && !entry && !missing_key) missing_key = field_names(record);
      if (entry && entry->is_array() && entry->size() < 2)
        entry = entry->empty() ? Json() : Json(entry->front());
      if (entry && entry->is_array() && selection.is_labelled && i == 0)
        throw nn::Error("{} line {} has several labels, and a classifier takes one", reader.name(),
                        line);
      if (entry && entry->is_structured())
        throw nn::Error(
            "{} line {}: \"{}\" has several values, so it cannot label, group or test a "
            "record; for pandas, save with orient=\"records\"",
            reader.name(), line, selection.keys[i]);
      has_key[i] = has_key[i] || entry;
      result.keys.push_back(!entry || entry->is_null() ? "" : text_of(*entry));
    }
    std::optional<Json> field;
    const Json* value = &record;
    if (record.is_object()) {
      for (const std::string& key : name ? std::span<const std::string>() : selection.keys)
        record.erase(key);
      if (!name && record.contains("text")) name = "text";
      if (!name && record.size() > 1) {
        throw nn::Error("{} has several fields; set corpus.column to one of {}", reader.name(),
                        field_names(record));
      }
      if (!record.empty()) field = field_at(record, name.value_or(record.begin().key()));
      if (!field && !other_fields) other_fields = field_names(record);
      value = field ? &*field : nullptr;
    }
    found = found || value != nullptr;
    const bool is_empty = value == nullptr || value->is_null();
    if (!is_empty && !is_text(*value)) {
      throw nn::Error("{} line {} holds neither text nor a list of words{}{}", reader.name(), line,
                      name ? fmt::format(" in the field \"{}\"", *name) : "",
                      record.is_object() ? "; its fields are " + field_names(record) : "");
    }
    if (!is_empty && value->is_array()) {
      result.list.emplace();
      for (const Json& item : *value) {
        if (!item.is_null()) result.list->push_back(text_of(item));
      }
    } else if (!is_empty) {
      result.text = text_of(*value);
    }
    sink(result);
  });
  if (const auto lacking = std::ranges::find(has_key, false);
      lacking != has_key.end() && missing_key)
    throw nn::Error("{} has no field \"{}\"; set corpus.{} or where to one of {}", reader.name(),
                    selection.keys[lacking - has_key.begin()], selection.key_settings(),
                    *missing_key);
  if (name && !found && other_fields) {
    throw nn::Error("{} has no field \"{}\"; set corpus.column to one of {}", reader.name(), *name,
                    *other_fields);
  }
}

}  // namespace models
