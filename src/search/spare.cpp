#include "search/spare.h"

#include <cmath>
#include <numeric>

#include "base/host.h"
#include "search/sample.h"

namespace mmnl {
namespace {

// Where the parameters of each well-measured item, and of each feature, start. A long tail of rare items adds
// more noise than it tells.
std::vector<size_t> well_measured_cells(const Layout& layout, const Buffer<double>& diagonal) {
  std::vector<double> sums(layout.items);
  for (size_t item = 0; item < sums.size(); ++item)
    sums[item] = std::reduce(&diagonal[item * layout.components], &diagonal[(item + 1) * layout.components]);
  const double least = typical_appearances(sums) / 4;
  std::vector<size_t> cells;
  for (size_t row = 0; row < layout.items + layout.features; ++row) {
    if (row >= layout.items || sums[row] >= least) cells.push_back(row * layout.components);
  }
  return cells;
}

}  // namespace

bool has_spare_component(const Objective& objective, const Parameters& parameters) {
  if (parameters.components() == 1) return false;
  const Statistics& statistics = objective.statistics();
  const double prior = objective.prior.hyperparameters(parameters.components()).deviation_precision;
  const std::vector<size_t> cells = well_measured_cells(parameters.layout, statistics.diagonal);
  for (size_t a = 0; a < parameters.components(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      poll();
      double distance = 0;    // squared, in standard errors
      double dimensions = 0;  // the parameters that the data, more than the prior, decides
      for (const size_t cell : cells) {
        const double of_a = statistics.diagonal[cell + a];
        const double of_b = statistics.diagonal[cell + b];
        const double precision = of_a * of_b / (of_a + of_b + prior);
        distance += precision * std::pow(parameters.values[cell + a] - parameters.values[cell + b], 2);
        dimensions += precision / (precision + prior);
      }
      // Splitting one group of m people in n dimensions finds a distance of about sqrt(m n) + n in the noise.
      const double members = statistics.members[a] + statistics.members[b];
      if (distance <= 3 * (std::sqrt(members * dimensions) + dimensions)) return true;
    }
  }
  return false;
}

}  // namespace mmnl
