#pragma once

#include <functional>
#include <vector>

#include "base/matrix.h"

namespace mmnl {

// A symmetric matrix S, known by what it does to a vector.
using SymmetricMap = std::function<void(const std::vector<double>& vector, std::vector<double>& product)>;

// Applies powers of an S with about 1 on its diagonal to one vector v, by Lanczos's method: S is tridiagonal
// in an orthonormal basis of v, S v, S^2 v, ...
class Lanczos {
 public:
  // Stops once its steps solve S x = v with a squared relative residual below `tolerance`, or just before
  // they meet a direction in which S is not positive.
  Lanczos(const SymmetricMap& map, std::vector<double> vector, double tolerance);

  // S^exponent v. Negative eigenvalues are taken as positive.
  [[nodiscard]] std::vector<double> power(double exponent) const;
  [[nodiscard]] bool is_definite() const { return is_definite_; }

 private:
  size_t size_;
  double length_;  // of v
  bool is_definite_ = true;
  std::vector<std::vector<float>> basis_;
  Spectrum spectrum_;  // of the tridiagonal matrix
};

}  // namespace mmnl
