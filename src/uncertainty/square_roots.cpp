#include "uncertainty/square_roots.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "spectral/matrix.h"

namespace mmnl {
namespace {

double inner(const std::vector<double>& a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

// An orthonormal basis of v, S v, S^2 v, ..., in which S is tridiagonal.
struct Krylov {
  std::vector<std::vector<float>> basis;
  std::vector<double> diagonal;
  std::vector<double> beside;  // the length of v, then the entries beside the diagonal
};

Krylov span_krylov(const SymmetricMap& map, std::vector<double> next, double tolerance) {
  const size_t size = next.size();
  const size_t most_steps = std::clamp<size_t>(20'000'000 / size, 30, 150);
  Krylov krylov;
  std::vector<double> current(size);
  std::vector<double> previous(size);
  double length = std::sqrt(inner(next, next));
  double pivot = 0;
  for (double residual = 1;
       length > 0 && residual * residual > tolerance && krylov.basis.size() < most_steps;) {
    require_memory(static_cast<double>((krylov.basis.size() + 40) * size * sizeof(float)),
                   "finding standard errors");
    previous.swap(current);
    for (size_t cell = 0; cell < size; ++cell) current[cell] = next[cell] / length;
    map(current, next);
    const double own = inner(current, next);
    for (size_t cell = 0; cell < size; ++cell) next[cell] -= own * current[cell] + length * previous[cell];
    pivot = krylov.basis.empty() ? own : own - length * length / pivot;
    krylov.basis.emplace_back(current.begin(), current.end());
    krylov.diagonal.push_back(own);
    krylov.beside.push_back(length);
    length = std::sqrt(inner(next, next));
    residual *= length / pivot;
  }
  return krylov;
}

}  // namespace

SquareRoots apply_square_roots(const SymmetricMap& map, std::vector<double> vector, double tolerance) {
  constexpr double kFlattest = 1e-9;
  SquareRoots roots{std::vector<double>(vector.size()), std::vector<double>(vector.size())};
  const Krylov krylov = span_krylov(map, std::move(vector), tolerance);
  const size_t steps = krylov.basis.size();
  if (steps == 0) return roots;
  Matrix tridiagonal(steps, steps);
  for (size_t step = 0; step < steps; ++step) {
    tridiagonal[step][step] = krylov.diagonal[step];
    if (step > 0) tridiagonal[step][step - 1] = tridiagonal[step - 1][step] = krylov.beside[step];
  }
  const Spectrum spectrum = eigendecompose(tridiagonal);
  roots.indefinite = spectrum.values.back() < kFlattest;
  for (size_t step = 0; step < steps; ++step) {
    poll();
    double of_root = 0;
    double of_inverse = 0;
    for (size_t mode = 0; mode < steps; ++mode) {
      const double amount = krylov.beside[0] * spectrum.vectors[0][mode] * spectrum.vectors[step][mode];
      const double root = std::sqrt(std::max(std::abs(spectrum.values[mode]), kFlattest));
      of_root += amount * root;
      of_inverse += amount / root;
    }
    const std::vector<float>& direction = krylov.basis[step];
    for (size_t cell = 0; cell < direction.size(); ++cell) {
      roots.root[cell] += of_root * direction[cell];
      roots.inverse_root[cell] += of_inverse * direction[cell];
    }
  }
  return roots;
}

}  // namespace mmnl
