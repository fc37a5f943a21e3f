#pragma once

#include "model/mixture.h"
#include "spectral/moments.h"

namespace mmnl {

// RankCentrality, for each component: a random walk moves from each loser to its winner, and its stationary
// distribution is exp(utility). The walk also jumps to a random item at a rate that follows `prior`, which
// keeps unbeaten items and separate islands finite.
Mixture rank_centrality(const Comparisons& comparisons, double prior, const SpectralEffort& effort);

// A rate that is positive in truth, from an estimate with this variance. The estimate may be negative.
double positive_part(double estimate, double variance);

// Everybody's rows as one component.
Comparisons pooled(const Panel& panel);

}  // namespace mmnl
