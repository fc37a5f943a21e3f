#pragma once

#include "search/sample.h"
#include "search/search.h"

namespace mmnl {

// Looks for the best optimum. The given starts go first, with the spectral estimate and random ones; then
// come more random starts, and moves that replace one of the leader's components. A start that cannot catch
// the leader is dropped early. It ends when all starts agree, or none has bettered the leader for a while.
// Rounds have a fixed size, so the result does not depend on the threads.
//
// Optima within `tolerance` of each other, relative to the objective, count as one.
Start race_starts(const Sample& sample, const SearchOptions& options, double tolerance);

}  // namespace mmnl
