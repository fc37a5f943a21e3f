#pragma once

#include <vector>

#include "base/matrix.h"
#include "summary/panel.h"

namespace mmnl {

// What the tensor's decomposition says of the components, a column for each.
struct Components {
  std::vector<double> shares;
  Matrix means;      // of an answer
  Matrix detectors;  // means' detectors is the identity
};

// Rows, and how much each counts for each component. Noise can make a weight negative.
struct Comparisons {
  const Panel* panel;
  Matrix weights;  // a row for each of the panel's rows
  std::vector<double> shares;
};

// All that the spectral phases read. An answer is a vector whose mean is m_a in component a, and the products
// of one respondent's independent answers estimate M2 = sum_a q_a m_a m_a' and M3 = sum_a q_a m_a^(x3).
//
// Some entries may be seen less often than others, or never. So `second` and `third` give each entry times
// its coverage, and the `covered` functions weigh a candidate in the same way: least squares equates the two.
// An r x r x r tensor is a matrix of r^2 rows.
class Moments {
 public:
  virtual ~Moments() = default;

  [[nodiscard]] virtual size_t dimension() const = 0;

  // sum_a q_a m_a, as a column.
  [[nodiscard]] virtual Matrix first() const = 0;
  // (coverage o M2) basis
  [[nodiscard]] virtual Matrix second(const Matrix& basis) const = 0;
  // (coverage o M3)[basis, basis, basis]
  [[nodiscard]] virtual Matrix third(const Matrix& basis) const = 0;

  // Whether any coverage differs from 1. The defaults below are for none.
  [[nodiscard]] virtual bool has_gaps() const { return false; }
  // `second`, were M2 equal to left right'.
  [[nodiscard]] virtual Matrix covered_second(const Matrix& left, const Matrix& right,
                                              const Matrix& basis) const {
    return product(left, inner_product(right, basis));
  }
  // `third`, were M3 the tensor `core` in this orthonormal basis.
  [[nodiscard]] virtual Matrix covered_third(const Matrix& core, const Matrix& /*basis*/) const {
    return core;
  }

  // How large the last of these eigenvalues could be if the others were all of M2, and the rest noise.
  [[nodiscard]] virtual double noise(const Spectrum& spectrum) const = 0;

  [[nodiscard]] virtual Comparisons comparisons(const Components& components) const = 0;
};

// How long the iterative phases go on.
struct SpectralEffort {
  size_t steps;
  size_t restarts;
  double tolerance;
};

}  // namespace mmnl
