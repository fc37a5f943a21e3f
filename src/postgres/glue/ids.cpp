#include "postgres/glue/ids.h"

namespace mmnl::pg {

IdReader::IdReader(FunctionCallInfo fcinfo, int argument) {
  call_server([&] {
    const Oid declared = get_fn_expr_argtype(fcinfo->flinfo, argument);
    const Oid element = get_base_element_type(declared);
    // The respondent is the only argument that takes any type, and there an array is not an id.
    Oid* formal = nullptr;
    int count = 0;
    get_func_signature(fcinfo->flinfo->fn_oid, &formal, &count);
    const bool is_list = formal[argument] == ANYARRAYOID || formal[argument] == ANYCOMPATIBLEARRAYOID;
    type_ = getBaseType(is_list ? element : declared);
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
  if (spelling_ <= Spelling::int8) return IdKind::integer;
  return spelling_ == Spelling::uuid ? IdKind::uuid : IdKind::text;
}

void IdReader::refuse() const {
  const std::string_view name = to_utf8(call_server([&] { return format_type_be(type_); }));
  throw Error(Fault::wrong_type, concat("an id cannot be of type ", name),
              "Ids are integers, text, uuids or enums. Cast it, as in id::bigint or id::text; for an array, "
              "ids::bigint[] or ids::text[].");
}

// Calls use(an int64_t) or use(the bytes of a text or a uuid).
template <class Use>
auto IdReader::with_key(Datum id, const Use& use) const {
  switch (spelling_) {
    case Spelling::int2:
      return use(int64_t{DatumGetInt16(id)});
    case Spelling::int4:
      return use(int64_t{DatumGetInt32(id)});
    case Spelling::int8:
      return use(int64_t{DatumGetInt64(id)});
    case Spelling::text:
      return use(to_utf8(Detoasted(id).bytes()));
    case Spelling::padded_text: {
      const Detoasted padded(id);
      return use(to_utf8(padded.bytes().substr(0, padded.bytes().find_last_not_of(' ') + 1)));
    }
    case Spelling::c_string:
      return use(to_utf8(DatumGetCString(id)));
    case Spelling::uuid:
      return use(std::string_view(DatumGetPointer(id), length_));
    case Spelling::by_output:
      return use(to_utf8(call_server([&] { return OidOutputFunctionCall(output_, id); })));
    default:
      refuse();
  }
}

Code IdReader::other_code(Datum id, IdTable& table) const {
  return with_key(id, [&](auto key) { return table.code_of(key); });
}

void IdReader::fill_in(Datum id, IdTable& table, Code* place) const {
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
