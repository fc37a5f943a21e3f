#pragma once

#include "summary/summary.h"

namespace mmnl {

// The summary as a fit reads it. Each respondent's ratings become one ranking with ties, and those with a
// survey weight of 0 leave, with the items that only they named. A stored summary puts both off, since a
// merge may bring more ratings, and other weights may replace these.
Summary resolve_summary(Summary summary);

}  // namespace mmnl
