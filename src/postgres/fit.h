#pragma once

#include "base/envelope.h"
#include "model/fit.h"
#include "postgres/guard.h"

namespace mmnl::pg {

// The arguments after the first: components, method, prior, previous and seed. NULL means the default.
FitOptions fit_options(FunctionCallInfo fcinfo);

// Sends the fit's remarks, and returns its model.
Datum fit_result(const Fit& fit);

// Returns the model of fit(), or the last one if this call site has just had the same arguments. The planner
// copies a fit from a subquery or WITH clause to wherever its model is used, which may be on every row of a
// join. `rows` is the format of the first argument.
Datum fit_unless_repeated(FunctionCallInfo fcinfo, const Format& rows, const std::function<Fit()>& fit);

}  // namespace mmnl::pg
