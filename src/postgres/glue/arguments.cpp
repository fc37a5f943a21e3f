#include "postgres/glue/arguments.h"

extern "C" {
#include <access/detoast.h>
}

namespace mmnl::pg {
namespace {

std::string_view converted(std::string_view text, char* (*convert)(const char*, int, int)) {
  const char* result = convert(text.data(), static_cast<int>(text.size()), PG_UTF8);
  return result == text.data() ? text : result;
}

}  // namespace

void Detoasted::fetch() {
  const size_t bytes = call_server([&] { return toast_raw_datum_size(PointerGetDatum(value_)); });
  require_memory(static_cast<double>(bytes), "fetching the stored value");
  value_ = call_server([&] { return pg_detoast_datum_packed(value_); });
  copied_bytes_ = static_cast<ptrdiff_t>(bytes);
  count_memory(copied_bytes_);
}

std::string_view to_utf8(std::string_view server_text) {
  if (GetDatabaseEncoding() == PG_UTF8) return server_text;
  return call_server([&] { return converted(server_text, pg_server_to_any); });
}

std::string_view from_utf8(std::string_view text) {
  return GetDatabaseEncoding() == PG_UTF8 ? text : converted(text, pg_any_to_server);
}

std::string text_argument(Datum datum) { return std::string(to_utf8(Detoasted(datum).bytes())); }

Datum required_argument(FunctionCallInfo fcinfo, int index, const char* name) {
  if (PG_ARGISNULL(index))
    throw Error(Fault::null_value, concat(name, " must not be NULL"), "Pass a value for it.");
  return PG_GETARG_DATUM(index);
}

int64_t checked_count(int64_t count, const char* name, const char* hint) {
  if (count >= 0) return count;
  throw Error(Fault::invalid_value, concat(name, " must be 0 or more, not ", count), hint);
}

ArrayEntries::ArrayEntries(Datum datum, const char* name) : stored_(datum) {  // NOLINT(*-member-init)
  const std::string_view body = stored_.bytes();
  const char* start = body.data() - VARHDRSZ;
  if (body.size() + VARHDRSZ <= aligned_.size()) {
    memcpy(aligned_.data() + VARHDRSZ, body.data(), body.size());
    start = aligned_.data();
  }
  const auto* array = reinterpret_cast<const ArrayType*>(start);
  if (ARR_NDIM(array) == 0) return;
  if (ARR_NDIM(array) > 1) {
    std::string shape;
    for (int dimension = 0; dimension < ARR_NDIM(array); ++dimension)
      shape += concat('[', ARR_DIMS(array)[dimension], ']');
    throw Error(Fault::array_shape,
                concat(name, " must have one dimension, not ", ARR_NDIM(array), ": ", shape),
                "Pass a flat array. A ranking with ties belongs in mmnl_rated_lists.");
  }
  size_ = ARR_DIMS(array)[0];
  data_ = ARR_DATA_PTR(array);
  present_ = ARR_NULLBITMAP(array);
}

void require_same_length(const ArrayEntries& first, const char* first_name, const ArrayEntries& second,
                         const char* second_name) {
  if (first.size() == second.size()) return;
  throw Error(
      Fault::array_shape,
      concat(first_name, " has length ", first.size(), " but ", second_name, " has length ", second.size()),
      "The arrays go together entry by entry. Build both with the same ORDER BY and filter.");
}

}  // namespace mmnl::pg
