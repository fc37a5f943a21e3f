#include "spectral/matrix_alt_min.h"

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

// Block Lanczos with thick restarts. Unlike power iteration, it is not drawn to the negative eigenvalues that
// noise and gaps cause.
Spectrum leading_eigenvectors(const Moments& moments, size_t rank, const Effort& effort, Random& random) {
  Matrix basis(moments.dimension(), 0);
  while (basis.columns < rank) {
    basis = beside(basis, new_directions(basis, random_matrix(basis.rows, rank - basis.columns, random)));
  }
  Matrix image = moments.second(basis);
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
    image = beside(image, moments.second(added));
  }
}

}  // namespace

Spectrum matrix_alt_min(const Moments& moments, size_t rank, const Effort& effort, Random& random) {
  constexpr double kWorkingCopies = 24;
  require_memory(kWorkingCopies * sizeof(double) * static_cast<double>(moments.dimension() * rank),
                 "the second moments' eigenvectors");
  Spectrum fit = leading_eigenvectors(moments, rank, effort, random);
  if (!moments.has_gaps()) return fit;

  // M2 is symmetric, so the two halves of an alternation are one step: fit M2 = factor basis' with the basis
  // fixed, and take the factor's span as the next basis.
  Matrix basis = fit.vectors;
  Matrix factor = basis;
  factor.scale_columns(fit.values);
  for (size_t step = 0; step < effort.steps; ++step) {
    factor = solve_positive([&](const Matrix& guess) { return moments.covered_second(guess, basis); },
                            moments.second(basis), factor, effort.tolerance * effort.tolerance);
    const Matrix core = inner_product(basis, factor);
    fit = eigendecompose(core);
    fit.vectors = product(basis, fit.vectors);

    Matrix outside = factor;
    outside.add(-1, product(basis, core));
    if (std::sqrt(dot(outside, outside)) <= effort.tolerance * std::abs(fit.values.back())) break;
    const Matrix next = orthonormal_basis(orthonormal_basis(factor));
    if (next.columns < rank) break;
    factor = product(basis, inner_product(factor, next));
    basis = next;
  }
  return fit;
}

}  // namespace mmnl
