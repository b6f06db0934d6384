// Settings described once. The same description reads JSON strictly, writes it, and gives a schema.
#pragma once

#include <functional>
#include <limits>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "nn/base/index.hpp"

namespace nn {

/// Include <nlohmann/json.hpp> to look inside one. It is slow to compile, so headers do not.
using Json = nlohmann::ordered_json;

/// A setting that is either one string or a list of them.
using TextOrList = std::variant<std::string, std::vector<std::string>>;

/// A list of JSON objects, as text, for a setting that its owner reads later.
struct ObjectList {
  std::vector<std::string> objects;
};

/// The same for one.
struct Object {
  std::string text;
};

/// The number that `digits` spell in JSON, or NaN. Unlike strtod, it ignores the host program's
/// locale.
double parse_double(std::string_view digits);

/// A float for JSON, without the noise digits that widening it would add.
double shortest_double(float value);

/// What a setting means, and which values it takes.
struct Rule {
  std::string help{};
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices{};  ///< For an enum, the names of its values in order.
  bool required = false;
  bool takes_number = false;  ///< A string that may also be given as a whole number.
};

/// Collects settings: `fields("units", units, {.help = "Output width", .min = 1})`. A setting is a
/// bool, number, enum, string, TextOrList, ObjectList or Object, or an optional one, which null
/// unsets.
class Fields {
 public:
  using Describe = std::function<void(Fields&)>;
  using Value = std::variant<bool, Index, double, std::string, TextOrList, ObjectList, Object>;

  struct Field {
    std::string key{};
    Rule rule{};
    Value kind{};  // Only its type matters.
    bool nullable = false;
    std::function<std::optional<Value>()> get{};
    std::function<void(const std::optional<Value>&)> set{};
    Describe section{};
  };

  template <class T>
  void operator()(std::string key, T& value, Rule rule = {}) {
    add<T>(std::move(key), value, std::move(rule));
  }

  template <class T>
  void operator()(std::string key, std::optional<T>& value, Rule rule = {}) {
    add<T>(std::move(key), value, std::move(rule));
  }

  /// A nested object.
  void section(std::string key, std::string help, Describe describe);

  const std::vector<Field>& list() const { return list_; }

 private:
  template <class T>
  using Stored = std::conditional_t<std::is_same_v<T, bool> || std::is_class_v<T>, T,
                                    std::conditional_t<std::is_floating_point_v<T>, double, Index>>;

  template <class T, class Holder>
  void add(std::string key, Holder& holder, Rule rule) {
    if constexpr (std::is_arithmetic_v<T>) {
      using Limits = std::numeric_limits<T>;
      narrow(rule, static_cast<double>(Limits::lowest()), static_cast<double>(Limits::max()));
    }
    auto get = [&holder]() -> std::optional<Value> {
      const std::optional<T> value = holder;
      if (!value) return std::nullopt;
      if constexpr (std::is_same_v<T, float>) return shortest_double(*value);
      return Value(std::in_place_type<Stored<T>>, static_cast<Stored<T>>(*value));
    };
    auto set = [&holder](const std::optional<Value>& value) {
      holder = value ? Holder(static_cast<T>(std::get<Stored<T>>(*value))) : Holder();
    };
    list_.push_back({std::move(key), std::move(rule), Value(std::in_place_type<Stored<T>>),
                     !std::is_same_v<T, Holder>, get, set});
  }

  static void narrow(Rule& rule, double lowest, double highest);

  std::vector<Field> list_;
};

/// Parses JSON that may hold comments. Errors name `source` and the line. A repeated key, or
/// nesting deeper than 32, is an error.
Json parse_json(std::string_view text, std::string_view source);

/// JSON on one line. A byte that is not UTF-8, as a file's name may have, becomes U+FFFD.
std::string to_text(const Json& json);

/// Sets the fields that `object` names. An unknown key, a wrong type or a value out of range is an
/// error that gives its path, starting with `path`.
void read_fields(const Json& object, const Fields::Describe& describe,
                 const std::string& path = {});

/// The fields' values, leaving out the unset ones.
Json write_fields(const Fields::Describe& describe);

/// A JSON Schema of the fields, with their present values as the defaults.
Json fields_schema(const Fields::Describe& describe);

}  // namespace nn
