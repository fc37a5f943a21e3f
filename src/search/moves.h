#pragma once

#include "base/random.h"
#include "kernel/panel_likelihood.h"

namespace mmnl {

// Ways out of a local optimum, and from one number of components to another. Each takes the posteriors of the
// mixture that it changes.

// Adds a component by cutting one in two, along the way in which one of its members differs from it.
Mixture split_component(const Panel& panel, const Mixture& mixture, const Posteriors& posteriors,
                        Random& random);

// Adds a small component made in the image of a respondent whom the mixture explains badly.
Mixture seed_component(const Panel& panel, const Mixture& mixture, const Posteriors& posteriors,
                       Random& random);

// The components, from the one that the likelihood would miss least to the one it would miss most.
std::vector<size_t> by_usefulness(const Panel& panel, const Mixture& mixture, const Posteriors& posteriors);

// The others share out its share.
Mixture drop_component(const Mixture& mixture, size_t dropped);

}  // namespace mmnl
