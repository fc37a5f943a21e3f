#include "postgres/glue/named_values.h"

extern "C" {
#include <nodes/primnodes.h>
}

namespace mmnl::pg {
namespace {

constexpr const char* kPairsHint =
    "Each name comes before its value, as in 'price', price, 'colour', colour.";

// The server converts a numeric through its text, which takes longer than all the rest of a row. A short one
// has a header of 16 bits and then digits of base 10,000, a layout that pg_upgrade keeps fixed. If those and
// their power of ten are exact doubles, one division rounds correctly.
std::optional<double> short_numeric(std::string_view bytes) {
  constexpr std::array<double, 5> kPowers{1, 1e4, 1e8, 1e12, 1e16};
  std::array<uint16_t, 5> parts{};
  if (bytes.size() > sizeof parts) return std::nullopt;
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(parts.data()));
  const int count = static_cast<int>(bytes.size() / 2) - 1;
  const int weight = (parts[0] & 0x3F) - (parts[0] & 0x40);
  const int shift = weight + 1 - count;
  uint64_t digits = 0;
  for (int place = 1; place <= count; ++place) digits = 10'000 * digits + parts[place];
  if ((parts[0] & 0xC000) != 0x8000 || digits >> 53 != 0 || std::abs(shift) > 4) return std::nullopt;
  const auto whole = static_cast<double>(digits);
  const double size = shift < 0 ? whole / kPowers[-shift] : whole * kPowers[shift];
  return (parts[0] & 0x2000) != 0 ? -size : size;
}

// Null in an aggregate that runs as a window function.
const Const* constant_argument(FunctionCallInfo fcinfo, int argument) {
  const void* expression = nullptr;
  const Node* call = fcinfo->flinfo->fn_expr;
  if (const Aggref* aggregate = AggGetAggref(fcinfo)) {
    expression = list_nth_node(TargetEntry, aggregate->args, argument - 1)->expr;
  } else if (call != nullptr && (IsA(call, FuncExpr) || IsA(call, WindowFunc))) {
    expression = list_nth(IsA(call, FuncExpr) ? reinterpret_cast<const FuncExpr*>(call)->args
                                              : reinterpret_cast<const WindowFunc*>(call)->args,
                          argument);
  }
  return expression != nullptr && IsA(expression, Const) ? static_cast<const Const*>(expression) : nullptr;
}

}  // namespace

ValueReader::ValueReader(Oid type)
    : type_(call_server([&] { return getBaseType(type); })),
      kind_(call_server([&] { return kind_of(type_); })),
      spelling_(type_) {}

ValueReader::Kind ValueReader::kind_of(Oid type) {
  constexpr std::array<Oid, 7> kNumbers{BOOLOID, INT2OID, INT4OID, INT8OID, FLOAT4OID, FLOAT8OID, NUMERICOID};
  if (const auto* found = std::ranges::find(kNumbers, type); found != kNumbers.end())
    return static_cast<Kind>(found - kNumbers.begin());
  char category = 0;
  bool preferred = false;
  get_type_category_preferred(type, &category, &preferred);
  if (category == TYPCATEGORY_STRING || type == UNKNOWNOID || type == UUIDOID) return Kind::text;
  return type_is_enum(type) ? Kind::label : Kind::refused;
}

std::string ValueReader::type_name() const {
  return std::string(to_utf8(call_server([&] { return format_type_be(type_); })));
}

double ValueReader::other_number(Datum value) const {
  if (kind_ == Kind::float4) return static_cast<double>(DatumGetFloat4(value));
  if (kind_ == Kind::int2) return DatumGetInt16(value);
  if (kind_ == Kind::int8) return static_cast<double>(DatumGetInt64(value));
  if (const std::optional<double> quick = short_numeric(Detoasted(value).bytes())) return *quick;
  return call_server([&] { return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value)); });
}

std::string_view ValueReader::text(Datum value) {
  if (kind_ == Kind::text) return text_ = spelling_.text(value);
  const auto found = labels_.find(DatumGetObjectId(value));
  return found != labels_.end()
             ? found->second
             : labels_.emplace(DatumGetObjectId(value), spelling_.text(value)).first->second;
}

void ValueReader::read_text(Datum datum, NamedValue& value, const char* noun) {
  if (!is_text()) {
    throw Error(Fault::wrong_type,
                concat(noun, ' ', quoted_id(value.name), " cannot be of type ", type_name()),
                "Cast it to a number for one coefficient, or to text for one for each level.");
  }
  value.text = text(datum);
}

Oid argument_type(FunctionCallInfo fcinfo, int argument) {
  return call_server([&] { return get_fn_expr_argtype(fcinfo->flinfo, argument); });
}

bool is_constant_argument(FunctionCallInfo fcinfo, int argument) {
  return constant_argument(fcinfo, argument) != nullptr;
}

void require_name_value_pairs(FunctionCallInfo fcinfo, int first, const char* noun) {
  const Aggref* aggregate = AggGetAggref(fcinfo);
  if (aggregate != nullptr ? aggregate->aggvariadic : get_fn_expr_variadic(fcinfo->flinfo))
    throw Error(Fault::invalid_value, concat(noun, "s cannot be passed as a VARIADIC array"), kPairsHint);
  for (int argument = first; argument < PG_NARGS(); argument += 2) {
    ValueReader names(argument_type(fcinfo, argument));
    const bool is_last = argument + 1 == PG_NARGS();
    if (names.is_text() && !is_last) continue;
    const Const* name = constant_argument(fcinfo, argument);
    if (names.is_text() && name != nullptr && !name->constisnull)
      throw Error(Fault::invalid_value,
                  concat(noun, ' ', quoted_id(names.text(name->constvalue)), " has no value"), kPairsHint);
    // A name that went without its value leaves the next name in that place.
    const Const* before = argument > first ? constant_argument(fcinfo, argument - 2) : nullptr;
    ValueReader earlier(argument_type(fcinfo, before == nullptr ? argument : argument - 2));
    const std::string place = before == nullptr || before->constisnull
                                  ? concat("at the first ", noun)
                                  : concat("after ", noun, ' ', quoted_id(earlier.text(before->constvalue)));
    throw Error(Fault::invalid_value,
                concat("names and values stop alternating ", place, ": a value of type ", names.type_name(),
                       " stands alone"),
                kPairsHint);
  }
}

std::string_view read_attribute_name(ValueReader& reader, NullableDatum name, const char* noun) {
  if (name.isnull)
    throw Error(Fault::null_value, concat("the name of each ", noun, " must not be NULL"), kPairsHint);
  const std::string_view text = reader.text(name.value);
  check_attribute_name(text, noun);
  return text;
}

NamedValueReader::NamedValueReader(FunctionCallInfo fcinfo, int first, const char* noun) : noun_(noun) {
  require_name_value_pairs(fcinfo, first, noun);
  for (int argument = first; argument < PG_NARGS(); argument += 2) {
    pairs_.push_back({argument,
                      ValueReader(argument_type(fcinfo, argument)),
                      ValueReader(argument_type(fcinfo, argument + 1)),
                      {}});
    has_constant_names_ &= is_constant_argument(fcinfo, argument);
  }
  for (Pair& pair : pairs_) sorted_.push_back(&pair);
  values_.resize(pairs_.size());
}

void NamedValueReader::read_names(const NullableDatum* arguments) {
  for (Pair& pair : pairs_) pair.name = read_attribute_name(pair.names, arguments[pair.argument], noun_);
  std::ranges::sort(sorted_, {}, &Pair::name);
  for (size_t index = 0; index < sorted_.size(); ++index) {
    values_[index] = {.name = sorted_[index]->name, .is_text = sorted_[index]->values.is_text()};
    if (index > 0 && values_[index - 1].name == values_[index].name)
      refuse_repeated_name(values_[index].name, noun_);
  }
  are_names_known_ = has_constant_names_;
}

}  // namespace mmnl::pg
