#pragma once

#include "model/mixture.h"
#include "model/spread.h"
#include "optimise/prior.h"

namespace mmnl {

// A population in which people vary normally around their component. All components share one spread.
struct Hierarchy {
  Mixture means;
  Spread spread;
};

struct HierarchicalOptions {
  uint64_t seed = 0;
  // Terms that a catalogue gives no variance of their own.
  std::vector<Item> without_own = {};
};

struct HierarchicalEstimate {
  Hierarchy hierarchy;
  double log_likelihood = 0;
  bool converged = false;
  size_t iterations = 0;
  std::optional<Hyperparameters> learned;  // if the prior was
};

// Climbs from `start`, such as a finite mixture's fit, whose spread may be left without terms. The prior is
// the means'. docs/how-it-works/method.md has the equations.
HierarchicalEstimate fit_hierarchy(const Panel& panel, const Hierarchy& start, Prior prior,
                                   const HierarchicalOptions& options = {});

}  // namespace mmnl
