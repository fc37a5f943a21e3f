#include "inference/lanczos.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "base/host.h"

namespace mmnl {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

constexpr double kFlattest = 1e-9;
// An eigenvalue is worth keeping below this, and known once its residual is this part of it.
constexpr double kSoft = 0.1;

// Past a few steps rounding spoils the basis, and a mode would be found twice.
void orthogonalise(const std::vector<Eigen::VectorXf>& basis, VectorXd& vector) {
  Eigen::VectorXf rounded = vector.cast<float>();
  for (const Eigen::VectorXf& earlier : basis) {
    poll();
    rounded -= rounded.dot(earlier) * earlier;
  }
  vector = rounded.cast<double>();
}

VectorXd combine(const std::vector<Eigen::VectorXf>& basis, const VectorXd& amounts, Index size) {
  VectorXd sum = VectorXd::Zero(size);
  for (Index step = 0; step < amounts.size(); ++step) {
    poll();
    sum += amounts[step] * basis[step].cast<double>();
  }
  return sum;
}

}  // namespace

Eigen::MatrixXd Lanczos::powers(VectorXd vector, const std::vector<double>& exponents) {
  const Index size = vector.size();
  const Index most_steps = std::min(size - modes_.cols(), most_steps_);
  vector = outside_modes(vector);
  const double first_length = vector.norm();
  vector.normalize();
  std::vector<Eigen::VectorXf> basis;
  VectorXd diagonal(most_steps);
  VectorXd lengths(most_steps);
  VectorXd previous = VectorXd::Zero(size);
  Index steps = 0;
  double pivot = 0;
  for (double length = vector.norm(), residual = 1;
       steps < most_steps && length > 1e-12 && (steps < 2 || residual * residual > tolerance_); ++steps) {
    require_memory(static_cast<double>(size * sizeof(float)), "finding standard errors");
    poll();
    VectorXd current = vector / length;
    const VectorXd image = map_(current);
    diagonal[steps] = current.dot(image);
    pivot = diagonal[steps] - (steps == 0 ? 0 : length * length / pivot);
    // More steps would never converge, and would blow up the directions near 0.
    if (!(pivot > kFlattest)) {
      is_definite_ = false;
      break;
    }
    basis.emplace_back(current.cast<float>());
    vector = outside_modes(image - diagonal[steps] * current - length * previous);
    orthogonalise(basis, vector);
    lengths[steps] = length = vector.norm();
    residual *= length / pivot;
    previous.swap(current);
  }
  last_steps_ = steps;
  if (steps == 0) return Eigen::MatrixXd::Zero(size, std::ssize(exponents));

  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> spectrum;
  spectrum.computeFromTridiagonal(diagonal.head(steps), lengths.head(steps - 1));
  const Eigen::ArrayXd values = spectrum.eigenvalues().cwiseMax(kFlattest);
  const Eigen::MatrixXd& vectors = spectrum.eigenvectors();
  excess_ = first_length *
            (vectors.row(0).cwiseProduct(vectors.row(steps - 1))).dot(values.inverse().matrix()) * vector;
  least_ = values[0];
  least_left_ = steps < most_steps ? 1 : 0;
  for (Index mode = 0; mode < steps; ++mode) {
    if (values[mode] >= kSoft || modes_.cols() >= most_steps ||
        std::abs(lengths[steps - 1] * vectors(steps - 1, mode)) > kSoft * values[mode]) {
      least_left_ = std::min(least_left_, values[mode]);
      continue;
    }
    require_memory(static_cast<double>((modes_.size() + size) * sizeof(double)), "finding standard errors");
    modes_.conservativeResize(Eigen::NoChange, modes_.cols() + 1);
    eigenvalues_.conservativeResize(modes_.cols());
    modes_.rightCols<1>() = combine(basis, vectors.col(mode), size);
    eigenvalues_.tail<1>()[0] = values[mode];
  }
  Eigen::MatrixXd result(size, exponents.size());
  for (Index column = 0; column < result.cols(); ++column) {
    const VectorXd amounts =
        first_length * vectors.row(0).transpose().array() * values.pow(exponents[column]);
    result.col(column) = combine(basis, vectors * amounts, size);
  }
  return result;
}

void Lanczos::trust_last_run() {
  // A residual r leaves an error of at most r / eigenvalue. A soft S so gets long runs, which find its modes.
  tolerance_ = std::max(0.001 / static_cast<double>(modes_.rows()), 0.03 * least_left_ * least_left_);
  // The steps before a direction that curves upwards were already chasing it, and only added noise.
  if (!is_definite_) most_steps_ = std::max<Index>(2, last_steps_ / 3);
}

std::pair<VectorXd, VectorXd> Lanczos::solve(const VectorXd& vector) {
  // Modes are only nearly eigenvectors, so with any the recurrence does not tell S x.
  const bool has_modes = modes_.cols() > 0;
  VectorXd solution = modes_ * (modes_.transpose() * vector).cwiseQuotient(eigenvalues_);
  solution += powers(vector, {-1});
  return {solution, has_modes || last_steps_ == 0 ? map_(solution) : vector + excess_};
}

}  // namespace mmnl
