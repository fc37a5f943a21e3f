#include "hierarchical/draws.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/matrix.h"

namespace mmnl {
namespace {

// Gram and Schmidt's orthonormal rows, in groups of at most as many as there are columns.
void orthonormalise_rows(Matrix& matrix) {
  const size_t width = matrix.columns;
  for (size_t row = 0; row < matrix.rows; ++row) {
    poll_at(row);
    double* own = matrix[row];
    for (size_t other = row - row % width; other < row; ++other) {
      const double overlap = std::inner_product(own, own + width, matrix[other], 0.0);
      for (size_t column = 0; column < width; ++column) own[column] -= overlap * matrix[other][column];
    }
    const double length = std::sqrt(std::inner_product(own, own + width, own, 0.0));
    for (size_t column = 0; column < width; ++column) own[column] /= length;
  }
}

Matrix normal_matrix(size_t rows, size_t columns, Random& random) {
  Matrix matrix(rows, columns);
  std::normal_distribution<double> normal;
  for (double& value : matrix.values) value = normal(random);
  return matrix;
}

// These return a row for each pair of draws, set after set.
Matrix balanced_draws(size_t pairs, size_t dimensions, size_t sets, Random& random) {
  Matrix points(sets * pairs, dimensions);
  for (size_t set = 0; set < sets; ++set) {
    Matrix columns = normal_matrix(dimensions, pairs, random);
    orthonormalise_rows(columns);
    columns.scale(std::sqrt(pairs));
    std::ranges::copy(transposed(columns).values, points[set * pairs]);
  }
  return points;
}

// Directions at right angles (Genz and Monahan 1998), with lengths dealt out so that each set has one of
// every stratum.
Matrix unbiased_draws(size_t pairs, size_t dimensions, size_t sets, Random& random) {
  Matrix points = normal_matrix(sets * pairs, dimensions, random);
  std::vector<double> lengths;
  for (size_t row = 0; row < points.rows; ++row)
    lengths.push_back(std::sqrt(std::inner_product(points[row], points[row] + dimensions, points[row], 0.0)));
  std::ranges::sort(lengths);
  // Chance in their mean square would be the same error for everybody.
  const double scale = std::sqrt(static_cast<double>(points.values.size()) / dot(points, points));
  std::vector<size_t> strata(pairs);
  std::iota(strata.begin(), strata.end(), 0);
  std::ranges::shuffle(strata, random);
  std::vector<double> dealt(points.rows);
  for (size_t pair = 0; pair < pairs; ++pair) {
    const size_t turn = draw_index(random, sets);
    for (size_t set = 0; set < sets; ++set)
      dealt[set * pairs + pair] = scale * lengths[strata[pair] * sets + (set + turn) % sets];
  }
  orthonormalise_rows(points);
  points.scale_rows(dealt);
  return points;
}

}  // namespace

Draws::Draws(Kind kind, size_t dimensions, size_t blocks, size_t sets)
    : dimensions_(dimensions), blocks_(blocks), sets_(sets), rows_(sets * blocks * dimensions) {
  constexpr size_t kPairs = DrawLanes::kCount / 2;
  Random random = random_stream(0, blocks);
  const size_t pairs = blocks * kPairs;
  const Matrix points = kind == Kind::balanced   ? balanced_draws(pairs, dimensions, sets, random)
                        : kind == Kind::unbiased ? unbiased_draws(pairs, dimensions, sets, random)
                                                 : normal_matrix(sets * pairs, dimensions, random);
  for (size_t pair = 0; pair < points.rows; ++pair) {
    for (size_t dimension = 0; dimension < dimensions; ++dimension) {
      auto& lanes = rows_[pair / kPairs * dimensions + dimension].lanes;
      lanes[pair % kPairs] = static_cast<float>(points[pair][dimension]);
      lanes[pair % kPairs + kPairs] = -lanes[pair % kPairs];
    }
  }
}

}  // namespace mmnl
