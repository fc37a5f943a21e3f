#pragma once

#include "optimise/objective.h"

namespace mmnl {

// Whether a component is spare: it differs from another by no more than chance would make it, which an empty
// one does too. Either the data holds fewer components, or this optimum has missed one. The objective must
// have taken its diagonal near these parameters.
bool has_spare_component(const Objective& objective, const Parameters& parameters);

}  // namespace mmnl
