#include "spectral/tensor_ls.h"

namespace mmnl {

Matrix tensor_ls(const Moments& moments, const Matrix& basis, const SpectralEffort& effort) {
  // The normal equations have r^6 coefficients, so they are applied and never formed.
  const Matrix seen = moments.third(basis);
  return solve_positive([&](const Matrix& core) { return moments.covered_third(core, basis); }, seen, seen,
                        effort.tolerance * effort.tolerance);
}

Matrix symmetrised(const Matrix& tensor) {
  const size_t rank = tensor.columns;
  const auto both = [&](size_t a, size_t b, size_t c) {
    return tensor[a * rank + b][c] + tensor[b * rank + a][c];
  };
  Matrix result(tensor.rows, rank);
  for (size_t a = 0; a < rank; ++a) {
    for (size_t b = 0; b < rank; ++b) {
      for (size_t c = 0; c < rank; ++c)
        result[a * rank + b][c] = (both(a, b, c) + both(a, c, b) + both(b, c, a)) / 6;
    }
  }
  return result;
}

}  // namespace mmnl
