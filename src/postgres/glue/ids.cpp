#include "postgres/glue/ids.h"

#include <limits>

#include "summary/lookalikes.h"

extern "C" {
#include <utils/jsonb.h>
#include <utils/numeric.h>
}

namespace mmnl::pg {
namespace {

// A cast to bigint would round distinct ids together, and a plain cast to text would tell 1.5 from 1.50.
[[noreturn]] void refuse_fraction(std::string_view number) {
  throw Error(
      Fault::wrong_type, concat("an id must be a whole number, not ", number),
      "Check the order of the arguments. If such numbers are your ids, pass trim_scale(id::numeric)::text, "
      "and NULL for a missing one.");
}

template <class Float>
int64_t whole_float(Float id) {
  if (!std::isfinite(id) || id != std::trunc(id)) refuse_fraction(number_text(id));
  constexpr int64_t kLargestExact = int64_t{1} << std::numeric_limits<Float>::digits;
  if (std::abs(id) <= static_cast<Float>(kLargestExact)) return static_cast<int64_t>(id);
  throw Error(Fault::wrong_type,
              concat("id ", number_text(id),
                     " may have lost digits: its type holds whole numbers only up to ", kLargestExact),
              "Load the ids from their source as bigint, numeric or text.");
}

// As text, since it may not fit a bigint.
std::string_view whole_numeric(Datum id) {
  const std::string_view digits = call_server([&] { return numeric_normalize(DatumGetNumeric(id)); });
  if (digits.find_first_not_of("-0123456789") != std::string_view::npos) refuse_fraction(digits);
  return digits;
}

// Of type jbvBinary if the value is an array or an object.
JsonbValue json_scalar(Datum id, bool is_jsonb) {
  return call_server([&] {
    const Datum parsed =
        is_jsonb ? id : DirectFunctionCall1(jsonb_in, CStringGetDatum(TextDatumGetCString(id)));
    JsonbValue value;
    if (!JsonbExtractScalar(&DatumGetJsonbP(parsed)->root, &value)) value.type = jbvBinary;
    return value;
  });
}

std::string_view json_id(const JsonbValue& value) {
  switch (value.type) {
    case jbvNull:
      return "";
    case jbvString:
      return to_utf8({value.val.string.val, static_cast<size_t>(value.val.string.len)});
    case jbvNumeric:
      return whole_numeric(NumericGetDatum(value.val.numeric));
    case jbvBool:
      return value.val.boolean ? "true" : "false";
    default:
      throw Error(
          Fault::wrong_type, "an id cannot be a JSON array or object",
          "Pass one field, as in id -> 'name', or a list as ARRAY(SELECT jsonb_array_elements(ids)).");
  }
}

Oid id_type_of(FunctionCallInfo fcinfo, int argument) {
  return call_server([&] {
    const Oid declared = get_fn_expr_argtype(fcinfo->flinfo, argument);
    // Where an argument takes any type, an array is not an id.
    Oid* formal = nullptr;
    int count = 0;
    get_func_signature(fcinfo->flinfo->fn_oid, &formal, &count);
    const bool is_list = formal[argument] == ANYARRAYOID || formal[argument] == ANYCOMPATIBLEARRAYOID;
    return is_list ? get_base_element_type(declared) : declared;
  });
}

}  // namespace

IdReader::IdReader(FunctionCallInfo fcinfo, int argument) : IdReader(id_type_of(fcinfo, argument)) {}

IdReader::IdReader(Oid type) {
  call_server([&] {
    type_ = getBaseType(type);
    spelling_ = spelling_of(type_);
    get_typlenbyvalalign(type_, &length_, &by_value_, &alignment_);
    bool is_varlena = false;
    getTypeOutputInfo(type_, &output_, &is_varlena);
  });
}

IdReader::Spelling IdReader::spelling_of(Oid type) {
  switch (type) {
    case INT2OID:
      return Spelling::int2;
    case INT4OID:
      return Spelling::int4;
    case INT8OID:
      return Spelling::int8;
    case FLOAT4OID:
      return Spelling::float4;
    case FLOAT8OID:
      return Spelling::float8;
    case NUMERICOID:
      return Spelling::numeric;
    case JSONOID:
      return Spelling::json;
    case JSONBOID:
      return Spelling::jsonb;
    case TEXTOID:
    case VARCHAROID:
      return Spelling::text;
    case BPCHAROID:
      return Spelling::padded_text;
    case NAMEOID:
    case UNKNOWNOID:  // a literal
      return Spelling::c_string;
    case UUIDOID:
      return Spelling::uuid;
    default:
      char category = 0;
      bool preferred = false;
      get_type_category_preferred(type, &category, &preferred);
      return category == TYPCATEGORY_ENUM || category == TYPCATEGORY_STRING ? Spelling::by_output
                                                                            : Spelling::refused;
  }
}

IdKind IdReader::kind() const {
  if (spelling_ <= Spelling::float8) return IdKind::integer;
  return spelling_ == Spelling::uuid ? IdKind::uuid : IdKind::text;
}

void IdReader::refuse() const {
  const std::string_view name = to_utf8(call_server([&] { return format_type_be(type_); }));
  throw Error(
      Fault::wrong_type, concat("an id cannot be of type ", name),
      "Ids are whole numbers, text, uuids, enums or JSON scalars. Pass text that spells each id in one way, "
      "such as id::text, or to_char(id, 'YYYY-MM-DD') for a date.");
}

bool IdReader::holds_json_null(Datum id) const {
  return json_scalar(id, spelling_ == Spelling::jsonb).type == jbvNull;
}

int64_t IdReader::other_integer(Datum id) const {
  if (spelling_ == Spelling::int2) return DatumGetInt16(id);
  return spelling_ == Spelling::float4 ? whole_float(DatumGetFloat4(id)) : whole_float(DatumGetFloat8(id));
}

// Calls use(an int64_t) or use(the bytes of a text or a uuid).
template <class Use>
auto IdReader::with_key(Datum id, const Use& use) const {
  switch (spelling_) {
    case Spelling::int2:
    case Spelling::int4:
    case Spelling::int8:
    case Spelling::float4:
    case Spelling::float8:
      return use(integer(id));
    case Spelling::numeric:
      return use(whole_numeric(id));
    case Spelling::json:
    case Spelling::jsonb:
      return use(json_id(json_scalar(id, spelling_ == Spelling::jsonb)));
    case Spelling::text:
      return use(to_utf8(Detoasted(id).bytes()));
    case Spelling::padded_text: {
      const Detoasted padded(id);
      return use(to_utf8(padded.bytes().substr(0, padded.bytes().find_last_not_of(' ') + 1)));
    }
    case Spelling::c_string:
      return use(to_utf8(DatumGetCString(id)));
    case Spelling::uuid:
      return use(std::string_view(static_cast<const char*>(DatumGetPointer(id)), length_));
    case Spelling::by_output:
      return use(to_utf8(call_server([&] { return OidOutputFunctionCall(output_, id); })));
    default:
      refuse();
  }
}

Code IdReader::other_code(Datum id, IdTable& table) const {
  // Short text in UTF-8 is commonest, and needs nothing done to it.
  const auto* stored = static_cast<const char*>(DatumGetPointer(id));
  if (spelling_ == Spelling::text && VARATT_IS_1B(stored) && !VARATT_IS_1B_E(stored) && is_utf8_) {
    const std::string_view key(VARDATA_SHORT(stored), VARSIZE_SHORT(stored) - VARHDRSZ_SHORT);
    return is_blank(key) ? kNullCode : table.code_of(key);
  }
  return with_key(id, [&]<class Key>(Key key) {
    if constexpr (!std::is_integral_v<Key>) {
      if (is_blank(key) && spelling_ != Spelling::uuid) return kNullCode;
    }
    return table.code_of(key);
  });
}

Code IdReader::other_respondent_code(Datum id, IdTable& table) const {
  return is_json_null(id) ? kNullCode : with_key(id, [&](auto key) { return table.code_of(key); });
}

void IdReader::fill_in_other(Datum id, IdTable& table, Code* place) const {
  with_key(id, [&](auto key) { table.fill_in(key, place); });
}

void IdReader::codes(const ArrayEntries& ids, IdTable& table, std::vector<Code>& result) const {
  result.resize(ids.size());
  const auto read_integers = [&]<class Integer>(const Integer* values) {
    for (size_t index = 0; index < ids.size(); ++index) {
      poll_at(index);
      result[index] = table.code_of(values[index]);
    }
  };
  if (spelling_ == Spelling::int4 && !ids.has_nulls())
    return read_integers(reinterpret_cast<const int32*>(ids.data()));
  if (spelling_ == Spelling::int8 && !ids.has_nulls())
    return read_integers(reinterpret_cast<const int64*>(ids.data()));
  std::fill(result.begin(), result.end(), kNullCode);
  for_each(ids, [&](size_t index, Datum id) {
    poll_at(index);
    result[index] = code(id, table);
  });
}

std::string IdReader::text(Datum id) const {
  return with_key(id, [&]<class Key>(Key key) {
    if constexpr (std::is_integral_v<Key>) {
      return std::to_string(key);
    } else {
      return spelling_ == Spelling::uuid ? uuid_text(key) : std::string(key);
    }
  });
}

}  // namespace mmnl::pg
