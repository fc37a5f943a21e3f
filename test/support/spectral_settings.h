#pragma once

#include <string_view>
#include <vector>

#include "moments/moment_sums.h"
#include "support/simulation.h"

// Simulated data on which the spectral estimate should be consistent.
namespace mmnl::test {

struct SpectralSetting {
  enum class Pairs { as_designed, on_graph };  // on_graph: different edges of one Erdos-Renyi graph

  std::string_view name;
  size_t items;
  size_t components;
  Design design;
  bool fixed_size = false;  // fit MomentSums and not the panel
  Pairs pairs = Pairs::as_designed;
};

// One setting for each way through the spectral phases, at a size that they can just identify.
std::vector<SpectralSetting> spectral_settings();

// The sums of a panel in which each person gave one ranking, or else only pairs.
MomentSums sums_of(const Panel& panel);

// The error of the spectral fit of `factor` times the setting's respondents. The truth follows the seed
// alone.
Distance spectral_error(const SpectralSetting& setting, size_t factor, uint64_t seed);

// Oh and Shah's truth: two equal components whose item weights are uniform in [1, 2].
Mixture paper_mixture(size_t items, Random& random);

}  // namespace mmnl::test
