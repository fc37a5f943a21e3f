#include "postgres/glue/results.h"

#include "base/buffer.h"
#include "base/pages.h"
#include "postgres/glue/arguments.h"

extern "C" {
#include <utils/json.h>
}

namespace mmnl::pg {
namespace {

Datum text_datum(std::string_view utf8) {
  const std::string_view text = from_utf8(utf8);
  return PointerGetDatum(cstring_to_text_with_len(text.data(), static_cast<int>(text.size())));
}

template <class Values, class Convert>
Datum array_datum(const Values& values, Oid type, int length, char alignment, const Convert& convert) {
  auto* datums = static_cast<Datum*>(palloc(values.size() * sizeof(Datum)));
  for (size_t index = 0; index < values.size(); ++index) {
    CHECK_FOR_INTERRUPTS();
    datums[index] = convert(values[index]);
  }
  return PointerGetDatum(
      construct_array(datums, static_cast<int>(values.size()), type, length, length > 0, alignment));
}

// An id that spells a whole number or a boolean is one, and any other is a string.
char* json_of_id(char* id) {
  const std::string_view text = id;
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const bool is_number =
      !digits.empty() && digits[0] != '0' && digits.find_first_not_of("0123456789") == std::string_view::npos;
  if (is_number || text == "0" || text == "true" || text == "false") return id;
  StringInfo quoted = makeStringInfo();
  escape_json(quoted, id);
  return quoted->data;
}

Datum doubles_datum(std::span<const double> values) {
  return array_datum(values, FLOAT8OID, sizeof(double), TYPALIGN_DOUBLE,
                     [](double x) { return Float8GetDatum(x); });
}

ReturnSetInfo* start_set(FunctionCallInfo fcinfo) {
  call_server([&] { InitMaterializedSRF(fcinfo, 0); });
  return reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
}

}  // namespace

Datum make_varlena(const std::function<void(const Allocate&)>& write) {
  void* value = nullptr;
  write([&](size_t bytes) {
    if (!AllocSizeIsValid(VARHDRSZ + bytes)) {
      throw Error(Fault::limit, concat("a value of ", bytes >> 20, " MB is past PostgreSQL's limit of 1 GB"),
                  "Use fewer rows, items or components.");
    }
    require_memory(static_cast<double>(bytes), "storing the result");
    value = call_server([&] { return palloc(VARHDRSZ + bytes); });
    prefer_huge_pages(value, bytes);
    SET_VARSIZE(value, VARHDRSZ + bytes);
    return VARDATA(value);
  });
  forget_huge_pages(value, VARSIZE(value) - VARHDRSZ);
  return PointerGetDatum(value);
}

Datum make_doubles(std::span<const double> values) {
  return call_server([&] { return doubles_datum(values); });
}

Datum make_text(std::string_view text) {
  return call_server([&] { return text_datum(text); });
}

void RowWriter::refuse_stale_library() {
  ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                  errmsg("this session has loaded an older mmnl library than the extension needs"),
                  errhint("Connect again. If mmnl is in shared_preload_libraries, restart the server.")));
}

void RowWriter::put(std::string_view cell) { put(Ready{text_datum(cell)}); }

void RowWriter::put(Id cell) {
  const Oid type = TupleDescAttr(columns_, column_)->atttypid;
  if (type == TEXTOID) return put(cell.text);
  if (id_input_.fn_oid == InvalidOid) {
    Oid input = InvalidOid;
    getTypeInputInfo(type, &input, &id_parameter_);
    fmgr_info_cxt(input, &id_input_, lasting_);
    const Oid base = getBaseType(type);
    id_is_json_ = base == JSONOID || base == JSONBOID;
  }
  const std::string_view text = from_utf8(cell.text);
  char* input = pnstrdup(text.data(), text.size());
  put(Ready{InputFunctionCall(&id_input_, id_is_json_ ? json_of_id(input) : input, id_parameter_, -1)});
}

void RowWriter::put(TextList cell) {
  put(Ready{array_datum(cell.texts, TEXTOID, -1, TYPALIGN_INT, text_datum)});
}

void RowWriter::put(std::span<const double> cell) { put(Ready{doubles_datum(cell)}); }

TupleDesc result_columns(FunctionCallInfo fcinfo) {
  return call_server([&] {
    TupleDesc columns = nullptr;
    if (get_call_result_type(fcinfo, nullptr, &columns) != TYPEFUNC_COMPOSITE)
      elog(ERROR, "expected a row type");
    return BlessTupleDesc(columns);
  });
}

TableResult::TableResult(FunctionCallInfo fcinfo)
    : set_(start_set(fcinfo)), row_(set_->setDesc), row_memory_(call_server([] {
        return AllocSetContextCreate(CurrentMemoryContext, "mmnl row", ALLOCSET_DEFAULT_SIZES);
      })) {}

}  // namespace mmnl::pg
