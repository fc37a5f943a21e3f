#pragma once

#include <functional>

#include "model/parameters.h"
#include "summary/evidence.h"

namespace mmnl {

// Takes a mixture to the optimum of some other rows that lies nearest.
using Refit = std::function<Parameters(const Evidence& rows, const Parameters& start)>;

// How many of a finite mixture's components are groups. It merges the nearest two again and again, and reads
// what each merge hides as normal personal variation, which all groups share. The result is the number that
// predicts held-out people best. A near tie goes to one group.
size_t groups_among(const Panel& panel, const Parameters& mixture, const Refit& refit);

}  // namespace mmnl
