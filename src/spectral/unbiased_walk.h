#pragma once

#include "model/mixture.h"
#include "spectral/moments.h"

namespace mmnl {

// Throws if a row starts with a tie, as star ratings do. Such a row has no pair that the walk could use.
void require_untied_leaders(const Panel& panel);

// RankCentrality for a final estimate, where a start can afford some bias.
//
// The pairs that a row decides are a fair sample only down to its first tie, so the rest is left out. And
// the walk resolves the top of the order better than the bottom, though a pair says as much of its loser as
// of its winner. So on pairs this averages it with the walk from winners to losers.
Mixture unbiased_rank_centrality(const Comparisons& comparisons, double prior, const SpectralEffort& effort);

}  // namespace mmnl
