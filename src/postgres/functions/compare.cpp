#include <algorithm>

#include "fit/comparison.h"
#include "fit/refusals.h"
#include "postgres/functions/types.h"
#include "postgres/glue/arguments.h"
#include "postgres/glue/results.h"

namespace mmnl::pg {

MMNL_FUNCTION(mmnl_compare) {
  FitOptions options;
  options.components = checked_max_components(DatumGetInt32(required_argument(fcinfo, 1, "max_components")));
  if (!PG_ARGISNULL(2)) options.prior = checked_prior(PG_GETARG_FLOAT8(2));
  if (!PG_ARGISNULL(3)) options.seed = PG_GETARG_INT32(3);
  if (PG_ARGISNULL(0)) refuse_null_summary();
  TableResult result(fcinfo);
  const Comparison comparison = compare_components(resolved_summary(PG_GETARG_DATUM(0)), options);
  for (const Remark& remark : comparison.remarks) emit(remark);
  for (const auto& [model, held_out, entropy, stability] : comparison.candidates) {
    const std::vector<double>& shares = model.mixture.shares;
    const Datum stored = model_datum(model);
    result.add(shares.size(), model.report->log_likelihood, model.bic(), held_out, entropy,
               *std::min_element(shares.begin(), shares.end()), shares.size() == comparison.recommended,
               Ready{stored}, stability);
    pfree(DatumGetPointer(stored));
  }
  return TableResult::done();
}

}  // namespace mmnl::pg
