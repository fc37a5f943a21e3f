// mmnl_fit_table, and the two functions that its passes run on each chunk.

#include "chunks/fit_table.h"

#include "chunks/answer.h"
#include "postgres/functions/fit.h"
#include "postgres/functions/types.h"
#include "postgres/glue/aggregate_state.h"
#include "postgres/glue/sql_chunk_table.h"
#include "summary/accumulator.h"

namespace mmnl::pg {
namespace {

// A bucket's summaries as they lie in its rows: a large one is only a pointer to the TOAST table. So hash
// aggregation, which holds every bucket at once, holds no chunk.
using StoredSummaries = std::pmr::vector<std::pmr::vector<char>>;

Datum datum_of_copy(const std::pmr::vector<char>& copy) { return PointerGetDatum(copy.data()); }

// Memory that one call of mmnl_pass leaves to the next, until the query ends.
Buffer<Word>& spare_words(FunctionCallInfo fcinfo) {
  return call_site_object<Buffer<Word>>(fcinfo, [] { return Buffer<Word>(); });
}

}  // namespace

MMNL_FUNCTION(mmnl_chunk_step) {
  if (PG_ARGISNULL(0) && PG_ARGISNULL(1)) PG_RETURN_NULL();
  auto& summaries = aggregate_state<StoredSummaries>(fcinfo);
  if (!PG_ARGISNULL(1)) {
    auto* value = reinterpret_cast<varlena*>(PG_GETARG_POINTER(1));
    // A pointer into memory may not outlive this row.
    if (VARATT_IS_EXTERNAL(value) && !VARATT_IS_EXTERNAL_ONDISK(value))
      value = call_server([&] { return pg_detoast_datum_packed(value); });
    const auto* bytes = reinterpret_cast<const char*>(value);
    summaries.emplace_back(bytes, bytes + VARSIZE_ANY(value));
  }
  return PointerGetDatum(&summaries);
}

MMNL_FUNCTION(mmnl_chunk_finish) {
  const auto& summaries = aggregate_state<StoredSummaries>(fcinfo);
  if (summaries.size() == 1) return datum_of_copy(summaries[0]);
  const auto merged = [&] {
    Accumulator rows;
    for (const auto& summary : summaries) rows.merge(stored_summary(datum_of_copy(summary)), 1);
    return rows.finish();
  };
  return summary_datum(merged());
}

MMNL_FUNCTION(mmnl_pass) {
  const Detoasted chunk(PG_GETARG_DATUM(0));
  const Detoasted request(PG_GETARG_DATUM(1));
  return make_varlena([&](const Allocate& allocate) {
    answer_request(chunk.bytes(), request.bytes(), spare_words(fcinfo), allocate);
  });
}

MMNL_FUNCTION(mmnl_fit_table) {
  const FitOptions options = fit_options(fcinfo);
  SqlChunkTable table(DatumGetObjectId(required_argument(fcinfo, 0, "chunks")), fcinfo->flinfo->fn_oid);
  const Fit fit = fit_table(table, options);
  table.close();
  // The ids may have come from another server.
  verify_encoding(fit.model.items);
  verify_encoding(fit.model.design);
  return fit_result(fit);
}

}  // namespace mmnl::pg
