#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

namespace mmnl {

// Applies powers of a symmetric S with about 1 on its diagonal, by Lanczos's method: S is tridiagonal in an
// orthonormal basis of v, S v, S^2 v, ... The small eigenvalues slow it down, and hold most of the variance.
// So it keeps those that it has found, with their eigenvectors, and later runs stay clear of them.
class Lanczos {
 public:
  using Map = std::function<Eigen::VectorXd(const Eigen::VectorXd&)>;

  // A run stops once it solves S x = v with a squared relative residual below `tolerance`, or just before a
  // direction in which S is not positive.
  Lanczos(Map map, Eigen::Index size, double tolerance)
      : map_(std::move(map)), tolerance_(tolerance), modes_(size, 0) {}

  // A column of S^exponent v for each exponent. Only its part outside the span of modes() is of use.
  Eigen::MatrixXd powers(Eigen::VectorXd vector, const std::vector<double>& exponents);
  // S^-1 v, whole.
  Eigen::VectorXd solve(const Eigen::VectorXd& vector);

  [[nodiscard]] const Eigen::MatrixXd& modes() const { return modes_; }
  [[nodiscard]] const Eigen::VectorXd& eigenvalues() const { return eigenvalues_; }
  [[nodiscard]] Eigen::VectorXd outside_modes(const Eigen::VectorXd& vector) const {
    return vector - modes_ * (modes_.transpose() * vector);
  }
  [[nodiscard]] bool is_definite() const { return is_definite_; }

 private:
  Map map_;
  double tolerance_;
  Eigen::MatrixXd modes_;
  Eigen::VectorXd eigenvalues_;
  bool is_definite_ = true;
};

}  // namespace mmnl
