#pragma once

#include "summary/summary.h"

namespace mmnl {

// Turns the attributes and traits of a resolved summary from their stored form into what a fit reads, so that
// units and origins change nothing and one prior suits all. The summary's design then says how.
Summary standardise(Summary summary);

// The same by a measured design, whose features and traits the summary has already.
void standardise_by(Design design, Summary& summary);

// Numbers a stored summary's features and traits as `design` does. False if that lacks one of them.
bool adopt_names(const Design& design, Summary& summary);

}  // namespace mmnl
