#pragma once

#include "postgres/glue/guard.h"
#include "summary/summary.h"

namespace mmnl::pg {

// The row that mmnl_info returns for a summary.
Datum summary_info(FunctionCallInfo fcinfo, const Summary& summary, double respondents);

}  // namespace mmnl::pg
