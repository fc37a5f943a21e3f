#include "postgres/functions/types.h"

#include "attributes/standardise.h"
#include "base/limits.h"
#include "model/model_format.h"
#include "model/model_json.h"
#include "postgres/glue/arguments.h"
#include "postgres/glue/results.h"
#include "summary/resolve.h"
#include "summary/summary_format.h"

extern "C" {
#include <common/base64.h>
#include <libpq/pqformat.h>
}

namespace mmnl::pg {
namespace {

// The server's base64 functions take char* in some versions and uint8* in others.
struct AnyBytes {
  const char* bytes;
  template <class Byte>
  operator Byte*() const {  // NOLINT(google-explicit-constructor)
    return reinterpret_cast<Byte*>(const_cast<char*>(bytes));
  }
};

// Base64 goes in pieces, so that a large value can be cancelled. Three bytes make four characters.
constexpr size_t kGroupsPerPiece = size_t{1} << 20;

void verify_text(std::string_view text) {
  call_server([&] { pg_verify_mbstr(PG_UTF8, text.data(), static_cast<int>(text.size()), false); });
}

void verify_summary_value(Bytes value) {
  const Summary summary = verify_summary(value);
  verify_encoding(summary.items,
                  summary.design.features.empty() ? summary.items.size() : null_item_of(summary.items));
  verify_encoding(summary.design);
  for (const auto& [name, rows] : summary.null_values) verify_text(name);
  verify_encoding(summary.respondents);
}

// A value that could be stored but not dumped would break every backup of its database.
void require_dumpable(const Model& model, size_t stored_bytes) {
  constexpr size_t kMostDumpedBytes = kMaxValueBytes / 3 * 4;
  constexpr size_t kMostGrowth = 7;  // a control character becomes \\u0001
  if (kMostGrowth * stored_bytes <= kMostDumpedBytes) return;
  const size_t bytes = dumped_bytes(model);
  if (bytes <= kMostDumpedBytes) return;
  throw Error(Fault::limit,
              concat("this mmnl_model would take ", bytes >> 20, " MB in a dump, more than the limit of ",
                     kMostDumpedBytes >> 20, " MB"),
              "Use fewer items or components, or shorter ids.");
}

// Ids are UTF-8, and may hold characters that the database's encoding lacks. ASCII suits every encoding.
std::string json_in_server_encoding(Datum model) {
  const int encoding = GetDatabaseEncoding();
  return model_to_json(stored_model(model),
                       encoding == PG_UTF8 || encoding == PG_SQL_ASCII ? Charset::utf8 : Charset::ascii);
}

void verify_model_value(Bytes value) {
  const Model model = verify_stored_model(value);
  require_dumpable(model, value.size());
  verify_encoding(model.items);
  verify_encoding(model.design);
  if (!model.report) return;
  verify_text(model.report->method);
  verify_text(model.report->start);
}

}  // namespace

Datum summary_datum(const Summary& summary) {
  return make_varlena([&](const Allocate& allocate) { write_summary(summary, allocate); });
}

Datum model_datum(const Model& model) {
  const Datum value = make_varlena([&](const Allocate& allocate) { write_model(model, allocate); });
  require_dumpable(model, VARSIZE(DatumGetPointer(value)));
  return value;
}

Summary stored_summary(Datum datum) { return read_summary(Detoasted(datum).bytes()); }

Summary resolved_summary(Datum datum) { return standardise(resolve_summary(stored_summary(datum))); }

Model stored_model(Datum datum) { return read_model(Detoasted(datum).bytes()); }

void verify_encoding(const Design& design) {
  for (const Features* features : {&design.features, &design.traits}) {
    for (const Feature& feature : *features) {
      verify_text(feature.name);
      if (feature.level) verify_text(*feature.level);
    }
  }
}

void verify_encoding(const Names& ids, size_t null_item) {
  for (size_t index = 0; index < ids.size(); ++index) {
    poll_at(index);
    if (index != null_item) verify_text(ids[index]);
  }
}

Datum base64_input(FunctionCallInfo fcinfo, const char* type, Verify verify) {
  std::string_view text = PG_GETARG_CSTRING(0);
  const Datum value = make_varlena([&](const Allocate& allocate) { allocate(text.size() / 4 * 3); });
  char* bytes = VARDATA(DatumGetPointer(value));
  size_t size = 0;
  std::string pending;
  while (!text.empty()) {
    poll();
    const std::string_view next = text.substr(0, 4 * kGroupsPerPiece);
    text.remove_prefix(next.size());
    // The server's encode() breaks its lines, and its decode() skips these.
    std::erase_if(pending += next, [](char c) { return c <= ' ' && strchr(" \t\r\n", c) != nullptr; });
    const auto piece = static_cast<int>(text.empty() ? pending.size() : pending.size() / 4 * 4);
    const int decoded = pg_b64_decode(pending.data(), piece, AnyBytes{bytes + size}, piece / 4 * 3);
    if (decoded < 0) {
      throw Error(Fault::bad_text, concat("invalid ", type, ": its text is not base64"),
                  "A value of this type comes from an mmnl aggregate. Copy its text whole.");
    }
    size += decoded;
    pending.erase(0, piece);
  }
  SET_VARSIZE(DatumGetPointer(value), VARHDRSZ + size);
  verify({bytes, size});
  return value;
}

Datum binary_input(FunctionCallInfo fcinfo, Verify verify) {
  const Datum value = call_server([&] { return DirectFunctionCall1(bytearecv, PG_GETARG_DATUM(0)); });
  verify(Detoasted(value).bytes());
  return value;
}

MMNL_FUNCTION(mmnl_base64_out) {
  const Detoasted value(PG_GETARG_DATUM(0));
  std::string_view bytes = value.bytes();
  char* text = static_cast<char*>(call_server([&] { return palloc((bytes.size() + 2) / 3 * 4 + 1); }));
  char* end = text;
  while (!bytes.empty()) {
    poll();
    const auto piece = static_cast<int>(std::min(bytes.size(), 3 * kGroupsPerPiece));
    end += pg_b64_encode(AnyBytes{bytes.data()}, piece, end, pg_b64_enc_len(piece));
    bytes.remove_prefix(piece);
  }
  *end = '\0';
  return CStringGetDatum(text);
}

MMNL_FUNCTION(mmnl_summary_in) { return base64_input(fcinfo, "mmnl_summary", verify_summary_value); }

MMNL_FUNCTION(mmnl_summary_recv) { return binary_input(fcinfo, verify_summary_value); }

MMNL_FUNCTION(mmnl_model_in) { return model_datum(model_from_json(to_utf8(PG_GETARG_CSTRING(0)))); }

MMNL_FUNCTION(mmnl_model_out) {
  const std::string json = json_in_server_encoding(PG_GETARG_DATUM(0));
  return call_server([&] { return CStringGetDatum(pnstrdup(json.data(), json.size())); });
}

MMNL_FUNCTION(mmnl_model_json) { return make_text(json_in_server_encoding(PG_GETARG_DATUM(0))); }

MMNL_FUNCTION(mmnl_model_recv) { return binary_input(fcinfo, verify_model_value); }

}  // namespace mmnl::pg
