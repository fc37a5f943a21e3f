#pragma once

#include "base/matrix.h"
#include "hierarchical/posterior.h"

namespace mmnl {

// Normals with one full covariance. A site holds the Hessian's lower triangle, and the gradient at 0.
class FullNormals final : public Normals {
 public:
  // Over the terms themselves, so that sites outlast a change of the covariance. refine() has so many sets of
  // draws.
  FullNormals(const Parameters& means, const Matrix& covariance, size_t sets);
  // Over the spread's directions, so that a posterior has no units.
  FullNormals(const Parameters& means, const Spread& spread, size_t sets);

  void set_covariance(const Matrix& covariance);

  [[nodiscard]] std::unique_ptr<Posterior> posterior() const override;
  [[nodiscard]] Draws draws(size_t count, size_t sets) const override;

  [[nodiscard]] const Matrix& precision() const { return precision_; }

 private:
  class Person;

  const Parameters& means_;
  const Spread* spread_ = nullptr;
  std::vector<float> loadings_;
  size_t size_;
  Matrix precision_;
  std::vector<float> short_precision_;
  double log_determinant_ = 0;  // of the covariance
  Draws balanced_;
};

Matrix full_covariance(const Spread& spread);
Matrix identity(size_t size, double value = 1);

// Of a positive semidefinite matrix, whose eigenvalues count as at least a small part of the largest.
Matrix matrix_power(const Spectrum& spectrum, double exponent);

}  // namespace mmnl
