#include "spectral/lanczos.h"

#include <algorithm>
#include <cmath>

#include "base/host.h"

namespace mmnl {
namespace {

// The orthonormal directions that `candidates` add to an orthonormal basis.
Matrix new_directions(const Matrix& basis, Matrix candidates) {
  for (int pass = 0; pass < 2; ++pass) {  // the second removes the first one's rounding
    candidates.add(-1, product(basis, inner_product(basis, candidates)));
    candidates = orthonormal_basis(candidates);
  }
  return candidates.slice(0, std::min(candidates.columns, basis.rows - basis.columns));
}

}  // namespace

Spectrum leading_eigenvectors(const LinearMap& map, size_t dimension, size_t rank,
                              const SpectralEffort& effort, Random& random) {
  constexpr double kWorkingCopies = 24;
  require_memory(kWorkingCopies * sizeof(double) * static_cast<double>(dimension * rank),
                 "finding the second moments' eigenvectors");
  Matrix basis(dimension, 0);
  while (basis.columns < rank) {
    basis = beside(basis, new_directions(basis, random_matrix(basis.rows, rank - basis.columns, random)));
  }
  Matrix image = map(basis);
  for (size_t step = 1;; ++step) {
    const Spectrum ritz = eigendecompose(inner_product(basis, image));
    Spectrum best = ritz.leading(rank);
    Matrix residual = product(image, best.vectors);
    best.vectors = product(basis, best.vectors);
    Matrix explained = best.vectors;
    explained.scale_columns(best.values);
    residual.add(-1, explained);
    const double enough = std::max(effort.tolerance * std::abs(best.values.back()), 1e-12 * best.values[0]);
    if (step >= effort.steps || dot(residual, residual) <= enough * enough) return best;

    if (basis.columns > 3 * rank) {
      const Matrix kept = ritz.vectors.slice(0, 2 * rank);
      basis = product(basis, kept);
      image = product(image, kept);
    }
    const Matrix added = new_directions(basis, residual);
    if (added.columns == 0) return best;
    basis = beside(basis, added);
    image = beside(image, map(added));
  }
}

}  // namespace mmnl
