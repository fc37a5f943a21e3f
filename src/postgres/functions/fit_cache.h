#pragma once

#include <functional>

#include "base/envelope.h"
#include "fit/fit.h"
#include "postgres/glue/guard.h"

namespace mmnl::pg {

// Returns the model of fit(), unless this query has lately fitted the same arguments. The planner copies a
// fit from a subquery or WITH clause to wherever its model is used: to every column, and every row of a join.
// `rows` is the format of the first argument.
Datum fit_unless_repeated(FunctionCallInfo fcinfo, const Format& rows, const std::function<Fit()>& fit);

}  // namespace mmnl::pg
