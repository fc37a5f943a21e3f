#include "postgres/fit.h"

#include "model/model_format.h"
#include "model/refusals.h"
#include "postgres/arguments.h"
#include "postgres/stored_digest.h"
#include "postgres/types.h"
#include "summary/summary_format.h"

namespace mmnl::pg {
namespace {

struct FitArguments {
  Digest rows;
  std::optional<int32_t> components;
  std::optional<Method> method;
  std::optional<double> prior;
  std::optional<Digest> previous;
  std::optional<int32_t> seed;

  bool operator==(const FitArguments&) const = default;
};

FitArguments identify_arguments(FunctionCallInfo fcinfo, const Format& rows) {
  FitArguments arguments{stored_digest(rows, PG_GETARG_DATUM(0)), {}, {}, {}, {}, {}};
  if (!PG_ARGISNULL(1)) arguments.components = PG_GETARG_INT32(1);
  if (!PG_ARGISNULL(2)) arguments.method = checked_method(text_argument(PG_GETARG_DATUM(2)));
  if (!PG_ARGISNULL(3)) arguments.prior = PG_GETARG_FLOAT8(3);
  if (!PG_ARGISNULL(4)) arguments.previous = stored_digest(kModelFormat, PG_GETARG_DATUM(4));
  if (!PG_ARGISNULL(5)) arguments.seed = PG_GETARG_INT32(5);
  return arguments;
}

struct LastFit {
  FitArguments arguments;
  void* model;  // in the call site's memory
};

}  // namespace

FitOptions fit_options(FunctionCallInfo fcinfo) {
  report_progress("preparing");
  FitOptions options;
  if (!PG_ARGISNULL(4)) {
    options.previous = stored_model(PG_GETARG_DATUM(4));
    options.components = options.previous->mixture.components();
  }
  if (!PG_ARGISNULL(1)) options.components = checked_components(PG_GETARG_INT32(1));
  if (!PG_ARGISNULL(2)) options.method = checked_method(text_argument(PG_GETARG_DATUM(2)));
  if (!PG_ARGISNULL(3)) options.prior = checked_prior(PG_GETARG_FLOAT8(3));
  if (!PG_ARGISNULL(5)) options.seed = PG_GETARG_INT32(5);
  return options;
}

Datum fit_result(const Fit& fit) {
  for (const Remark& remark : fit.remarks) emit(remark);
  return model_datum(fit.model);
}

Datum fit_unless_repeated(FunctionCallInfo fcinfo, const Format& rows, const std::function<Fit()>& fit) {
  if (PG_ARGISNULL(0)) refuse_null_summary();
  // The call site of a PL/pgSQL assignment would keep its model until the transaction ends.
  if (get_fn_expr_arg_stable(fcinfo->flinfo, 0)) return fit_result(fit());
  auto& last = call_site_state<LastFit>(fcinfo, [] { return LastFit{}; });
  const FitArguments arguments = identify_arguments(fcinfo, rows);
  if (last.model != nullptr && last.arguments == arguments) return PointerGetDatum(last.model);

  const Datum model = fit_result(fit());
  if (last.model != nullptr) pfree(std::exchange(last.model, nullptr));
  const size_t bytes = VARSIZE(DatumGetPointer(model));
  last.arguments = arguments;
  call_server([&] {
    last.model = memcpy(MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, bytes), DatumGetPointer(model), bytes);
  });
  return model;
}

MMNL_FUNCTION(mmnl_fit) {
  return fit_unless_repeated(fcinfo, kSummaryFormat, [&] {
    const FitOptions options = fit_options(fcinfo);
    return fit_model(resolved_summary(PG_GETARG_DATUM(0)), options);
  });
}

}  // namespace mmnl::pg
