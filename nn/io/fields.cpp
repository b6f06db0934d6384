#include "nn/io/fields.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "nn/base/error.hpp"

namespace nn {
namespace {

using Field = Fields::Field;
using Value = Fields::Value;

// Doubles hold every whole number up to here, so a range check on them is exact.
constexpr double largest_whole = 0x1p53 - 1;

template <class T>
bool is(const Field& field) {
  return std::holds_alternative<T>(field.kind);
}

std::vector<Field> collect(const Fields::Describe& describe) {
  Fields fields;
  describe(fields);
  return fields.list();
}

[[noreturn]] void refuse(const std::string& path, const std::string& wanted, const Json& found,
                         const std::string& advice = {}) {
  std::string shown = found.dump(-1, ' ', true, Json::error_handler_t::replace);
  if (shown.size() > 60) shown = shown.substr(0, 57) + "...";
  throw Error("{} must be {}, not {}{}", path, wanted, shown, advice);
}

Value read_choice(const Field& field, const Json& json, const std::string& path) {
  const auto& choices = field.rule.choices;
  const std::string text = json.is_string() ? json.get<std::string>() : "";
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) {
    refuse(path, "one of " + join(choices), json, text.empty() ? "" : did_you_mean(text, choices));
  }
  return is<Index>(field) ? Value(Index{found - choices.begin()}) : Value(text);
}

Value read_number(const Field& field, const Json& json, const std::string& path) {
  const bool whole = is<Index>(field);
  const double number = json.is_number() ? json.get<double>() : NAN;
  if (!std::isfinite(number) || (whole && number != std::floor(number))) {
    refuse(path, whole ? "a whole number" : "a number", json);
  }
  const double min = whole ? std::max(field.rule.min, -largest_whole) : field.rule.min;
  const double max = whole ? std::min(field.rule.max, largest_whole) : field.rule.max;
  if (number < min) refuse(path, fmt::format("at least {}", min), json);
  if (number > max) refuse(path, fmt::format("at most {}", max), json);
  return whole ? Value(static_cast<Index>(number)) : Value(number);
}

Value read_value(const Field& field, const Json& json, const std::string& path) {
  if (!field.rule.choices.empty()) return read_choice(field, json, path);
  if (is<Index>(field) || is<double>(field)) return read_number(field, json, path);
  if (is<bool>(field)) {
    if (!json.is_boolean()) refuse(path, "true or false", json);
    return json.get<bool>();
  }
  if (field.rule.takes_number && json.is_number_unsigned())
    return is<std::string>(field) ? Value(std::in_place_type<std::string>, json.dump())
                                  : Value(TextOrList(json.dump()));
  if (is<std::string>(field)) {
    if (!json.is_string()) refuse(path, "a string in double quotes", json);
    return Value(std::in_place_type<std::string>, json.get<std::string>());
  }
  if (is<Object>(field)) {
    if (!json.is_object()) refuse(path, "an object", json);
    return Object{json.dump()};
  }
  const bool objects = is<ObjectList>(field);
  if (!objects && json.is_string()) return TextOrList(json.get<std::string>());
  if (!json.is_array()) refuse(path, objects ? "a list of objects" : "a string or a list", json);
  std::vector<std::string> items;
  for (const Json& item : json) {
    if (objects ? !item.is_object() : !item.is_string()) {
      refuse(fmt::format("{}[{}]", path, items.size()), objects ? "an object" : "a string", item);
    }
    items.push_back(objects ? item.dump() : item.get<std::string>());
  }
  return objects ? Value(ObjectList{items}) : Value(TextOrList(items));
}

Json write_value(const Field& field, const Value& value) {
  if (is<Index>(field) && !field.rule.choices.empty()) {
    return field.rule.choices.at(std::get<Index>(value));
  }
  return std::visit(
      []<class T>(const T& held) -> Json {
        if constexpr (std::is_same_v<T, TextOrList>) {
          return std::visit([](const auto& either) { return Json(either); }, held);
        } else if constexpr (std::is_same_v<T, ObjectList>) {
          return Json::parse("[" + join(held.objects) + "]");
        } else if constexpr (std::is_same_v<T, Object>) {
          return Json::parse(held.text);
        } else {
          return held;
        }
      },
      value);
}

Json value_schema(const Field& field) {
  if (!field.rule.choices.empty()) return {{"enum", field.rule.choices}};
  if (is<bool>(field)) return {{"type", "boolean"}};
  if (field.rule.takes_number && is<TextOrList>(field))
    return {{"type", Json::array({"string", "integer", "array"})}, {"items", {{"type", "string"}}}};
  if (field.rule.takes_number) return {{"type", Json::array({"string", "integer"})}};
  if (is<std::string>(field)) return {{"type", "string"}};
  if (is<Object>(field)) return {{"type", "object"}};
  if (is<ObjectList>(field)) return {{"type", "array"}, {"items", {{"type", "object"}}}};
  if (is<TextOrList>(field)) {
    return {{"type", Json::array({"string", "array"})}, {"items", {{"type", "string"}}}};
  }
  Json schema = {{"type", is<Index>(field) ? "integer" : "number"}};
  for (const auto& [key, limit] :
       {std::pair{"minimum", field.rule.min}, {"maximum", field.rule.max}}) {
    if (std::abs(limit) > largest_whole) continue;
    schema[key] = limit == std::floor(limit) ? Json(static_cast<Index>(limit)) : Json(limit);
  }
  return schema;
}

// Every key that may stand in this object or below it, since a key is often in the wrong section.
std::vector<std::string> key_paths(const std::vector<Field>& fields) {
  std::vector<std::string> paths;
  paths.reserve(fields.size());
  for (const auto& field : fields) paths.push_back(field.key);
  for (const auto& field : fields) {
    if (!field.section) continue;
    for (const auto& inner : key_paths(collect(field.section)))
      paths.push_back(field.key + "." + inner);
  }
  return paths;
}

void read_object(const Json& object, const Fields::Describe& describe, const std::string& path,
                 const std::function<std::string(const std::string&)>& exact_match) {
  if (!object.is_object()) refuse(path.empty() ? "the top level" : path, "an object", object);
  const auto fields = collect(describe);
  const std::string prefix = path.empty() ? "" : path + ".";
  for (const auto& [key, json] : object.items()) {
    const auto field = std::ranges::find(fields, key, &Field::key);
    if (field == fields.end()) {
      if (key.find('.') != std::string::npos)
        throw Error(
            "unknown key \"{:.100}\"; in a file, each part of a dotted name is an object of its "
            "own",
            key);
      const std::string elsewhere = exact_match(key);
      throw Error(
          "unknown key {}{}{}", prefix, key.substr(0, 100),
          did_you_mean(key, elsewhere.empty() ? key_paths(fields) : std::vector{elsewhere}));
    }
    if (field->section) {
      read_object(json, field->section, prefix + key, exact_match);
    } else if (json.is_null() && field->nullable) {
      field->set(std::nullopt);
    } else {
      field->set(read_value(*field, json, prefix + key));
    }
  }
  for (const auto& field : fields) {
    if (field.rule.required && !object.contains(field.key)) {
      throw Error("{}{} is missing", prefix, field.key);
    }
  }
}

}  // namespace

void Fields::section(std::string key, std::string help, Describe describe) {
  list_.push_back(
      {.key = std::move(key), .rule = {.help = std::move(help)}, .section = std::move(describe)});
}

void Fields::narrow(Rule& rule, double lowest, double highest) {
  rule.min = std::max(rule.min, lowest);
  rule.max = std::min(rule.max, highest);
}

double parse_double(std::string_view digits) {
  const Json number = Json::parse(digits, nullptr, false);
  return number.is_number() ? number.get<double>() : NAN;
}

double shortest_double(float value) {
  return std::isfinite(value) ? std::copysign(parse_double(fmt::format("{}", value)), value)
                              : value;
}

std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text, std::string_view source) {
  constexpr int deepest = 32;
  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepest) throw Error("{} is nested more than {} deep", source, deepest);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key &&
        !keys.back().insert(parsed.get<std::string>()).second) {
      throw Error("{} has the key {} twice in one object", source, parsed.dump());
    }
    return true;
  };
  try {
    return Json::parse(text, check, true, true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw Error("{} is not valid JSON: {}", source, what.substr(what.find("] ") + 2, 300));
  }
}

void read_fields(const Json& object, const Fields::Describe& describe, const std::string& path) {
  read_object(object, describe, path, [&](const std::string& key) {
    std::string best;
    for (const auto& known : key_paths(collect(describe))) {
      if (known.ends_with("." + key) &&
          (best.empty() || std::ranges::count(known, '.') < std::ranges::count(best, '.')))
        best = known;
    }
    return best;
  });
}

Json write_fields(const Fields::Describe& describe) {
  Json object = Json::object();
  for (const auto& field : collect(describe)) {
    if (field.section) {
      if (Json inner = write_fields(field.section); !inner.empty()) object[field.key] = inner;
    } else if (const auto value = field.get()) {
      object[field.key] = write_value(field, *value);
    }
  }
  return object;
}

Json fields_schema(const Fields::Describe& describe) {
  Json properties = Json::object();
  for (const auto& field : collect(describe)) {
    Json schema = {{"description", field.rule.help}};
    schema.update(field.section ? fields_schema(field.section) : value_schema(field));
    if (const auto value = field.section ? std::nullopt : field.get()) {
      schema["default"] = write_value(field, *value);
    }
    properties[field.key] = schema;
  }
  return {{"type", "object"}, {"additionalProperties", false}, {"properties", properties}};
}

}  // namespace nn
