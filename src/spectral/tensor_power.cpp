#include "spectral/tensor_power.h"

#include <algorithm>
#include <cmath>

namespace mmnl {
namespace {

// Each column's outer product with itself, as a column.
Matrix outer_squares(const Matrix& vectors) {
  const size_t rank = vectors.rows;
  Matrix squares(rank * rank, vectors.columns);
  for (size_t a = 0; a < rank; ++a) {
    for (size_t b = 0; b < rank; ++b) {
      for (size_t k = 0; k < vectors.columns; ++k) squares[a * rank + b][k] = vectors[a][k] * vectors[b][k];
    }
  }
  return squares;
}

// tensor[I, v, v] for each column v.
Matrix contract(const Matrix& tensor, const Matrix& vectors) {
  return inner_product(tensor, outer_squares(vectors));
}

std::vector<double> column_dots(const Matrix& left, const Matrix& right) {
  std::vector<double> dots(left.columns);
  for (size_t row = 0; row < left.rows; ++row) {
    for (size_t k = 0; k < left.columns; ++k) dots[k] += left[row][k] * right[row][k];
  }
  return dots;
}

Matrix unit_columns(Matrix vectors) {
  std::vector<double> factors = column_dots(vectors, vectors);
  for (double& factor : factors) factor = factor > 0 ? 1 / std::sqrt(factor) : 0;
  vectors.scale_columns(factors);
  return vectors;
}

// The orthogonal matrix nearest to a square one.
Matrix nearest_orthogonal(const Matrix& square) {
  Spectrum gram = eigendecompose(inner_product(square, square));
  const double least = 1e-14 * gram.values[0];
  for (double& value : gram.values) value = 1 / std::sqrt(std::max(value, least));
  Matrix scaled = product(square, gram.vectors);
  scaled.scale_columns(gram.values);
  return product(scaled, transposed(gram.vectors));
}

// Repeats vectors = tidy(tensor[I, v, v]) until they stand still.
Spectrum iterate(const Matrix& tensor, Matrix vectors, const LinearMap& tidy, const SpectralEffort& effort) {
  constexpr size_t kMaxSteps = 40;  // convergence is quadratic, where there is anything to find
  for (size_t step = 0; step < std::min(effort.steps, kMaxSteps); ++step) {
    Matrix change = vectors;
    vectors = tidy(contract(tensor, vectors));
    change.add(-1, vectors);
    if (dot(change, change) <= effort.tolerance * effort.tolerance) break;
  }
  return {vectors, column_dots(vectors, contract(tensor, vectors))};
}

}  // namespace

Spectrum tensor_power(const Matrix& tensor, const SpectralEffort& effort, Random& random) {
  const size_t rank = tensor.columns;
  Matrix vectors(rank, rank);
  Matrix rest = tensor;
  for (size_t k = 0; k < rank; ++k) {
    const Spectrum tries = iterate(rest, random_matrix(rank, effort.restarts, random), unit_columns, effort);
    const auto largest = std::max_element(tries.values.begin(), tries.values.end());
    const Matrix found = tries.vectors.slice(largest - tries.values.begin(), 1);
    vectors.paste(k, found);
    rest.add(-*largest, product(outer_squares(found), transposed(found)));
  }
  // Deflation hands each vector's error on to the next. Iterating them together evens that out.
  return iterate(tensor, nearest_orthogonal(vectors), nearest_orthogonal, effort);
}

}  // namespace mmnl
