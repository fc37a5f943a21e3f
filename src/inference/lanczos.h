#pragma once

#include <Eigen/Core>
#include <algorithm>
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
      : map_(std::move(map)),
        tolerance_(tolerance),
        modes_(size, 0),
        most_steps_(std::clamp<Eigen::Index>(50'000'000 / size, 30, 250)) {}

  // A column of S^exponent v for each exponent. Only its part outside the span of modes() is of use.
  Eigen::MatrixXd powers(Eigen::VectorXd vector, const std::vector<double>& exponents);
  // x = S^-1 v, whole, and S x, which is only nearly v.
  std::pair<Eigen::VectorXd, Eigen::VectorXd> solve(const Eigen::VectorXd& vector);

  // Call it after a run from a random vector, which shows how soft S is outside the modes. Later runs then
  // stop as early as that allows.
  void trust_last_run();

  [[nodiscard]] const Eigen::MatrixXd& modes() const { return modes_; }
  [[nodiscard]] const Eigen::VectorXd& eigenvalues() const { return eigenvalues_; }
  [[nodiscard]] Eigen::VectorXd outside_modes(const Eigen::VectorXd& vector) const {
    return vector - modes_ * (modes_.transpose() * vector);
  }
  // The least eigenvalue that the last run met.
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] bool is_definite() const { return is_definite_; }

 private:
  Map map_;
  double tolerance_;
  Eigen::MatrixXd modes_;
  Eigen::VectorXd eigenvalues_;
  Eigen::Index most_steps_;
  // These four are of the last run.
  Eigen::VectorXd excess_;  // S x - v, for x = S^-1 v as it found it
  Eigen::Index last_steps_ = 0;
  double least_ = 0;
  double least_left_ = 0;  // of those that it did not keep as modes
  bool is_definite_ = true;
};

}  // namespace mmnl
