#pragma once

#include "base/random.h"
#include "kernel/panel_likelihood.h"

namespace mmnl {

// Ways out of a local optimum, and from one number of components to another, after split-and-merge EM (Ueda
// et al. 2000).

// Adds a component by cutting one in two, along the way in which one of its members differs from it.
Parameters split_component(const Panel& panel, const Parameters& parameters, Random& random);

// Adds a small component made in the image of a respondent whom the mixture explains badly.
Parameters seed_component(const Panel& panel, const Parameters& parameters, Random& random);

// The component that the likelihood would miss least.
size_t least_useful_component(const Panel& panel, const Parameters& parameters);

// The others share out its share.
Parameters drop_component(const Parameters& parameters, size_t dropped);

}  // namespace mmnl
