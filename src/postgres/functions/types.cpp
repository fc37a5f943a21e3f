#include "postgres/functions/types.h"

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
  verify_encoding(summary.items);
  verify_encoding(summary.respondents);
}

void verify_model_value(Bytes value) {
  const Model model = verify_stored_model(value);
  verify_encoding(model.items);
  if (!model.report) return;
  verify_text(model.report->method);
  verify_text(model.report->start);
}

}  // namespace

Datum summary_datum(const Summary& summary) {
  return make_varlena([&](const Allocate& allocate) { write_summary(summary, allocate); });
}

Datum model_datum(const Model& model) {
  return make_varlena([&](const Allocate& allocate) { write_model(model, allocate); });
}

Summary stored_summary(Datum datum) { return read_summary(Detoasted(datum).bytes()); }

Summary resolved_summary(Datum datum) { return resolve_summary(stored_summary(datum)); }

Model stored_model(Datum datum) { return read_model(Detoasted(datum).bytes()); }

void verify_encoding(const Names& ids) {
  for (size_t index = 0; index < ids.size(); ++index) {
    poll_at(index);
    verify_text(ids[index]);
  }
}

Datum base64_input(FunctionCallInfo fcinfo, const char* type, Verify verify) {
  std::string_view text = PG_GETARG_CSTRING(0);
  const Datum value = make_varlena([&](const Allocate& allocate) { allocate(text.size() / 4 * 3); });
  char* bytes = VARDATA(DatumGetPointer(value));
  size_t size = 0;
  while (!text.empty()) {
    poll();
    const auto piece = static_cast<int>(std::min(text.size(), 4 * kGroupsPerPiece));
    const int decoded = pg_b64_decode(text.data(), piece, AnyBytes{bytes + size}, piece / 4 * 3);
    if (decoded < 0) {
      throw Error(Fault::bad_text, concat("invalid ", type, ": its text is not base64"),
                  "A value of this type comes from an mmnl aggregate. Copy its text whole.");
    }
    size += decoded;
    text.remove_prefix(piece);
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
  const std::string json = model_to_json(stored_model(PG_GETARG_DATUM(0)));
  return call_server([&] {
    const std::string_view text = from_utf8(json);
    return CStringGetDatum(pnstrdup(text.data(), text.size()));
  });
}

MMNL_FUNCTION(mmnl_model_recv) { return binary_input(fcinfo, verify_model_value); }

}  // namespace mmnl::pg
