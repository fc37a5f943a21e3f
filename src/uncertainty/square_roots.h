#pragma once

#include <functional>
#include <vector>

namespace mmnl {

// A symmetric matrix S, known by what it does to a vector.
using SymmetricMap = std::function<void(const std::vector<double>& vector, std::vector<double>& product)>;

struct SquareRoots {
  std::vector<double> root;          // S^(1/2) v
  std::vector<double> inverse_root;  // S^(-1/2) v
  bool indefinite = false;           // S has a negative eigenvalue, which was taken as positive
};

// By Lanczos's method, for an S with about 1 on its diagonal. It stops once the same steps would solve S x =
// v with a squared relative residual below `tolerance`.
SquareRoots apply_square_roots(const SymmetricMap& map, std::vector<double> vector, double tolerance);

}  // namespace mmnl
