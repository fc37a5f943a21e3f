#pragma once

#include "base/error.h"
#include "summary/summary.h"

namespace mmnl {

// Names the attributes that were NULL in some row, those that belong to the items, and the attributes and
// traits that the rows cannot measure. Marks the last in `design`, which has the summary's features.
void remark_on_design(const Summary& summary, Design& design, std::vector<Remark>& remarks);

// Such as `"price" in 2 rows`, or nothing.
std::string list_null_values(const NullValues& null_values);

}  // namespace mmnl
