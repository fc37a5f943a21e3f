#pragma once

#include "summary/summary.h"

namespace mmnl {

// Makes one ranking with ties of each respondent's ratings. A summary keeps them apart until it is read,
// since a merge may bring more. Ratings that order nothing are counted as skipped.
Summary resolve_ratings(Summary summary);

}  // namespace mmnl
