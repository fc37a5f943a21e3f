#pragma once

#include "fit/fit.h"
#include "postgres/glue/guard.h"

namespace mmnl::pg {

// The arguments after the first: components, method, prior, previous and seed. NULL means the default.
FitOptions fit_options(FunctionCallInfo fcinfo);

// Sends the fit's remarks, and returns its model.
Datum fit_result(const Fit& fit);

}  // namespace mmnl::pg
