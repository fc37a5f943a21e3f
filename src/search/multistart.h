#pragma once

#include <string>
#include <vector>

#include "optimise/effort.h"
#include "optimise/prior.h"
#include "summary/evidence.h"

namespace mmnl {

// Parameters to maximise from, and what mmnl_info calls them.
struct Start {
  Parameters parameters;
  std::string name;
};

struct SearchOptions {
  size_t components = 1;
  double prior = 1;
  uint64_t seed = 0;
  std::vector<Start> starts = {};  // tried before the search's own; they may have any number of components
  Effort effort = kThoroughEffort;
  // The first of `starts` was the best optimum of similar data. If it still fits, no other start is tried.
  bool warm = false;
  // Whether to learn the utilities' prior, where there are items enough. `prior` then serves until there is a
  // fit to learn from, unless a warm start brings the one that it learned.
  bool learns_prior = false;
  std::optional<Hyperparameters> learned = {};
  // The likelihood is concave, so the first of `starts` will do.
  bool has_one_optimum = false;
};

inline Layout layout_of(const Panel& panel, size_t components) {
  return {panel.items, panel.features, panel.traits, components};
}

// Looks for the best optimum of a panel. The given starts go first, then the spectral estimate. Random starts
// then take turns with moves that replace one of the leader's components. Optima count as one if they lie
// within `resolution` nats. Rounds have a fixed size, so the result does not depend on the threads.
// `glimpse` is a part of the panel, large enough to make starts from.
Start best_of_starts(const Evidence& evidence, const Panel& glimpse, const Prior& prior,
                     const SearchOptions& options, double resolution);

}  // namespace mmnl
