#include "spectral/view_moments.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/host.h"

namespace mmnl {
namespace {

// square^-1 target
Matrix solve(const Matrix& square, const Matrix& target) {
  Spectrum gram = eigendecompose(inner_product(square, square));
  const double least = 1e-14 * gram.values[0];
  for (double& value : gram.values) value = 1 / std::max(value, least);
  Matrix solution = inner_product(gram.vectors, inner_product(square, target));
  solution.scale_rows(gram.values);
  return product(gram.vectors, solution);
}

}  // namespace

// With A_g the means of view g in its part of the basis, the block (g, h) of M2 is A_g Q A_h'. So the block
// (h, g) inverted, times the block (h, 0), takes A_g to A_0, where h is the remaining view.
Spectrum align_views(const Moments& moments, const Spectrum& seen, const std::vector<uint8_t>& view_of) {
  std::array<Matrix, 3> parts;
  for (uint8_t view = 0; view < 3; ++view) {
    std::vector<double> inside;
    inside.reserve(view_of.size());
    for (const uint8_t own : view_of) inside.push_back(own == view ? 1 : 0);
    parts[view] = seen.vectors;
    parts[view].scale_rows(inside);
  }
  Matrix basis = parts[0];
  for (size_t view = 1; view < 3; ++view) {
    const Matrix remaining = moments.second(parts[3 - view]);
    basis.add(1, product(parts[view],
                         solve(inner_product(remaining, parts[view]), inner_product(remaining, parts[0]))));
  }
  Spectrum aligned = eigendecompose(inner_product(basis, moments.second(basis)));
  aligned.vectors = product(basis, aligned.vectors);
  return aligned;
}

Comparisons ViewMoments::comparisons(const Components& components) const {
  const Panel& outside = views_.outside;
  Matrix weights = project(components.detectors);
  std::vector<double> people;  // behind each row
  double total = 0;
  for (size_t person = 0; person < outside.persons(); ++person) {
    poll_at(person);
    for ([[maybe_unused]] const Row row : outside.rows_of(person)) people.push_back(outside.weights[person]);
    total += outside.weights[person];
  }
  weights.scale_rows(people);
  const std::vector<double> shares = inner_product(Matrix(weights.rows, 1, 1), weights).values;
  weights.scale(total / std::accumulate(shares.begin(), shares.end(), 0.0));
  return {&outside, std::move(weights), components.shares};
}

}  // namespace mmnl
