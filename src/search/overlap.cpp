#include "search/overlap.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "search/sample.h"

namespace mmnl {
namespace {

// Where the utilities of each well-measured item start. A long tail of rare items adds more noise than it
// tells.
std::vector<size_t> cells_of_common_items(const Mixture& mixture, const Statistics& statistics) {
  std::vector<double> exposures(mixture.items());
  for (size_t item = 0; item < exposures.size(); ++item) {
    const double* own = &statistics.curvature[item * mixture.components()];
    exposures[item] = std::accumulate(own, own + mixture.components(), 0.0);
  }
  const double least = typical_exposure(exposures) / 4;
  std::vector<size_t> cells;
  for (size_t item = 0; item < exposures.size(); ++item) {
    if (exposures[item] >= least) cells.push_back(item * mixture.components());
  }
  return cells;
}

}  // namespace

Overlap measure_overlap(const Mixture& mixture, const Statistics& statistics, double prior) {
  Overlap overlap;
  if (mixture.components() == 1) return overlap;
  const std::vector<size_t> cells = cells_of_common_items(mixture, statistics);
  for (size_t a = 0; a < mixture.components(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      poll();
      double distance = 0;    // squared, in standard errors
      double dimensions = 0;  // the utilities that the data, more than the prior, decides
      for (const size_t cell : cells) {
        const double curvature_a = statistics.curvature[cell + a];
        const double curvature_b = statistics.curvature[cell + b];
        const double precision = curvature_a * curvature_b / (curvature_a + curvature_b + prior);
        const double gap = mixture.utilities[cell + a] - mixture.utilities[cell + b];
        distance += precision * gap * gap;
        dimensions += precision / (precision + prior);
      }
      // Splitting one group of m people in n dimensions finds a distance of about sqrt(m n) + n in the noise.
      const double members = statistics.members[a] + statistics.members[b];
      if (distance <= 3 * (std::sqrt(members * dimensions) + dimensions)) return {true, 0};
      // The shares of two close groups show only in third moments, so the information on them goes with the
      // cube of one person's squared distance. The factor is from simulations.
      const double each = distance * members / (statistics.members[a] * statistics.members[b]);
      overlap.firmness = std::min(overlap.firmness, 0.01 * each * each * each);
    }
  }
  return overlap;
}

}  // namespace mmnl
