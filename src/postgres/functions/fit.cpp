#include "postgres/functions/fit.h"

#include "postgres/functions/fit_cache.h"
#include "postgres/functions/types.h"
#include "postgres/glue/arguments.h"
#include "summary/summary_format.h"

namespace mmnl::pg {

FitOptions fit_options(FunctionCallInfo fcinfo) {
  report_progress("preparing");
  FitOptions options;
  if (!PG_ARGISNULL(4)) {
    options.previous = stored_model(PG_GETARG_DATUM(4));
    options.components = options.previous->mixture.components();
  }
  if (!PG_ARGISNULL(1)) options.components = checked_components(PG_GETARG_INT32(1));
  if (!PG_ARGISNULL(2)) options.method = checked_method(text_argument(PG_GETARG_DATUM(2)));
  if (options.method == Method::hierarchical && PG_ARGISNULL(1) && !options.previous) options.components = 1;
  if (!PG_ARGISNULL(3)) options.prior = checked_prior(PG_GETARG_FLOAT8(3));
  if (!PG_ARGISNULL(5)) options.seed = PG_GETARG_INT32(5);
  return options;
}

Datum fit_result(const Fit& fit) {
  for (const Remark& remark : fit.remarks) emit(remark);
  return model_datum(fit.model);
}

MMNL_FUNCTION(mmnl_fit) {
  return fit_unless_repeated(fcinfo, kSummaryFormat, [&] {
    const FitOptions options = fit_options(fcinfo);
    return fit_model(resolved_summary(PG_GETARG_DATUM(0)), options);
  });
}

}  // namespace mmnl::pg
