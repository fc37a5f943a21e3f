#include "inference/lanczos.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"

namespace mmnl {
namespace {

constexpr double kFlattest = 1e-9;

double inner(const std::vector<double>& a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Lanczos::Lanczos(const SymmetricMap& map, std::vector<double> vector, double tolerance)
    : size_(vector.size()), length_(std::sqrt(inner(vector, vector))) {
  const size_t most_steps = std::clamp<size_t>(20'000'000 / size_, 30, 150);
  Matrix tridiagonal(most_steps, most_steps);
  std::vector<double> current(size_);
  std::vector<double> previous(size_);
  double length = length_;
  double pivot = 0;
  double residual = 1;
  for (size_t step = 0; step < most_steps && length > 0 && residual * residual > tolerance; ++step) {
    require_memory(static_cast<double>(size_ * sizeof(float)), "finding standard errors");
    previous.swap(current);
    for (size_t cell = 0; cell < size_; ++cell) current[cell] = vector[cell] / length;
    basis_.emplace_back(current.begin(), current.end());
    map(current, vector);
    const double own = tridiagonal[step][step] = inner(current, vector);
    if (step > 0) tridiagonal[step][step - 1] = tridiagonal[step - 1][step] = length;
    for (size_t cell = 0; cell < size_; ++cell) vector[cell] -= own * current[cell] + length * previous[cell];
    pivot = step == 0 ? own : own - length * length / pivot;
    if (pivot <= kFlattest) {
      // More steps would never converge, and would blow up the directions near 0.
      is_definite_ = false;
      if (step > 0) basis_.pop_back();
      break;
    }
    length = std::sqrt(inner(vector, vector));
    residual *= length / pivot;
  }
  const size_t steps = basis_.size();
  if (steps > 0) spectrum_ = eigendecompose(transposed(tridiagonal.slice(0, steps)).slice(0, steps));
}

std::vector<double> Lanczos::power(double exponent) const {
  std::vector<double> modes(basis_.size());
  for (size_t mode = 0; mode < modes.size(); ++mode) {
    modes[mode] = length_ * spectrum_.vectors[0][mode] *
                  std::pow(std::max(std::abs(spectrum_.values[mode]), kFlattest), exponent);
  }
  std::vector<double> result(size_);
  for (size_t step = 0; step < basis_.size(); ++step) {
    poll();
    const double amount = std::inner_product(modes.begin(), modes.end(), spectrum_.vectors[step], 0.0);
    for (size_t cell = 0; cell < size_; ++cell) result[cell] += amount * basis_[step][cell];
  }
  return result;
}

}  // namespace mmnl
