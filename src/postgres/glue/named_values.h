#pragma once

#include <unordered_map>

#include "attributes/named_value.h"
#include "postgres/glue/ids.h"
#include "summary/design.h"

namespace mmnl::pg {

// Reads values of one SQL type as numbers or as text.
class ValueReader {
 public:
  explicit ValueReader(Oid type);

  [[nodiscard]] bool is_number() const { return kind_ < Kind::text; }
  [[nodiscard]] bool is_text() const { return kind_ == Kind::text || kind_ == Kind::label; }
  [[nodiscard]] std::string type_name() const;

  // A boolean is 0 or 1.
  [[nodiscard]] double number(Datum value) const {
    if (kind_ == Kind::float8) return DatumGetFloat8(value);
    if (kind_ == Kind::int4) return DatumGetInt32(value);
    if (kind_ == Kind::boolean) return DatumGetBool(value) ? 1 : 0;
    return other_number(value);
  }
  // In UTF-8, and valid until the next call.
  std::string_view text(Datum value);

  // Sets all but the name. Throws for a type or a number that an attribute cannot have. `noun` is "attribute"
  // or "trait".
  void read(NullableDatum datum, NamedValue& value, const char* noun) {
    value.is_null = datum.isnull;
    if (datum.isnull) return;
    if (!is_number()) return read_text(datum.value, value, noun);
    value.number = number(datum.value) + 0.0;
    if (!is_attribute_value(value.number)) [[unlikely]]
      refuse_attribute_value(value.name, value.number, noun);
  }

 private:
  enum class Kind : uint8_t { boolean, int2, int4, int8, float4, float8, numeric, text, label, refused };

  static Kind kind_of(Oid type);
  [[nodiscard]] double other_number(Datum value) const;
  void read_text(Datum datum, NamedValue& value, const char* noun);

  Oid type_;
  Kind kind_;
  IdReader spelling_;
  std::string text_;
  std::unordered_map<Oid, std::string> labels_;  // of an enum, whose output function is slow
};

Oid argument_type(FunctionCallInfo fcinfo, int argument);

// Whether the argument of a function, or of an aggregate's transition function, is the same on every row.
bool is_constant_argument(FunctionCallInfo fcinfo, int argument);

// Throws unless the arguments from `first` on are pairs of a name and a value, as in json_build_object.
void require_name_value_pairs(FunctionCallInfo fcinfo, int first, const char* noun);

// Reads such arguments, at one call site: keep it with call_site_object.
class NamedValueReader {
 public:
  NamedValueReader(FunctionCallInfo fcinfo, int first, const char* noun = "attribute");

  // `arguments` are all of the call's. The result is valid until the next call.
  NamedValues read(const NullableDatum* arguments) {
    if (!are_names_known_) [[unlikely]]
      read_names(arguments);
    for (size_t index = 0; index < values_.size(); ++index) {
      Pair& pair = *sorted_[index];
      pair.values.read(arguments[pair.argument + 1], values_[index], noun_);
    }
    return values_;
  }

  [[nodiscard]] bool has_constant_names() const { return has_constant_names_; }

 private:
  struct Pair {
    int argument;
    ValueReader names;
    ValueReader values;
    std::string_view name;
  };

  void read_names(const NullableDatum* arguments);

  const char* noun_;
  std::vector<Pair> pairs_;
  std::vector<Pair*> sorted_;
  std::vector<NamedValue> values_;
  bool has_constant_names_ = true;
  bool are_names_known_ = false;
};

// The name in an argument. Throws if it cannot be one.
std::string_view read_attribute_name(ValueReader& reader, NullableDatum name, const char* noun);

}  // namespace mmnl::pg
