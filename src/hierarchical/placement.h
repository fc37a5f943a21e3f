#pragma once

#include "hierarchical/sweep.h"

namespace mmnl {

// Draws for each person and component.
inline constexpr size_t kQuickDraws = 64;
inline constexpr size_t kPlacingDraws = 128;
inline constexpr size_t kAccurateDraws = 512;

// Here and below, the means and the spread have the same terms, and may have more items than the panel.
double hierarchical_log_likelihood(const Panel& panel, const Parameters& means, const Spread& spread);

// Visits each person with their deviations, on any thread. A person's result depends only on their own rows.
void place_people(const Panel& panel, const Parameters& means, const Spread& spread,
                  const VisitPlaced& visit);

// As many as a panel of this size can afford. The error for each person falls as the people grow many.
size_t accurate_draws(const Panel& panel);

struct Sampling {
  size_t draws;
  size_t sets;  // with one, nobody's result depends on their place in the panel
  bool wants_moments;
};

// A sweep that finds each site afresh.
PopulationSums integrate_everyone(const Panel& panel, const Parameters& means, const Normals& normals,
                                  Sampling sampling, const VisitPlaced& visit);

// Takes a site to its optimum, from wherever it is.
void settle(Posterior& posterior, size_t component, Site site, size_t set);

}  // namespace mmnl
