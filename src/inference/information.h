#pragma once

#include <Eigen/Core>

#include "inference/pair_hessian.h"
#include "inference/person_gradients.h"
#include "optimise/objective.h"
#include "summary/evidence.h"

namespace mmnl {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// The two matrices of the sandwich at a fitted point, known by their products with vectors:
//   H, minus the objective's Hessian. The shifts that the likelihood cannot see are pinned, which changes the
//      variance of no difference.
//   M, the sum of the outer products of people's gradients, plus the prior's precision.
class Information {
 public:
  Information(const Evidence& evidence, const Reading& reading, Parameters parameters, Prior prior);

  [[nodiscard]] const Layout& layout() const { return point_.parameters.layout; }
  [[nodiscard]] Eigen::Index size() const { return static_cast<Eigen::Index>(layout().size()); }

  // H v, in one pass.
  Eigen::VectorXd hessian_times(const Eigen::VectorXd& vector);
  // What the model expects of M V, given H V. That is H V itself, unless there are draws.
  [[nodiscard]] RowMatrix expected_scatter_times(const RowMatrix& vectors, RowMatrix hessian_product) const;
  // M V, in one pass.
  [[nodiscard]] RowMatrix scatter_times(const RowMatrix& vectors) const;

  // R v or R' v. R R' is the covariance that each row of the parameters would have were the others known, so
  // R' H R is near the identity.
  [[nodiscard]] Eigen::VectorXd root_times(Eigen::VectorXd vector, bool transposed = false) const;
  // The diagonal of R R', and the same by the larger of M and what is expected of it.
  [[nodiscard]] const Eigen::VectorXd& own_variances() const { return own_; }
  [[nodiscard]] const Eigen::VectorXd& clustered_variances() const { return clustered_; }

  // About the least eigenvalue that the prior gives R' H R. Its softest directions make up most of the
  // utilities, so this is its Rayleigh quotient there.
  [[nodiscard]] double softness() const;
  // Whether the point lies within a tenth of a standard error of a top, with no component to spare.
  [[nodiscard]] bool is_settled() const;

 private:
  [[nodiscard]] Eigen::VectorXd centred(Eigen::VectorXd vector) const;
  [[nodiscard]] Eigen::VectorXd precision_times(const Eigen::VectorXd& vector) const;
  [[nodiscard]] Eigen::VectorXd group_sums(const Eigen::VectorXd& vector) const;
  Eigen::VectorXd take_diagonals(Eigen::VectorXd& diagonal) const;
  void invert_rows(const Eigen::VectorXd& diagonal);

  const Evidence& evidence_;
  People people_;
  Objective objective_;
  Point point_;
  double dispersion_;
  std::optional<PairHessian> pairs_;
  Buffer<double> prior_gradient_at_zero_;
  Eigen::VectorXd scores_;        // exp(utility) over its sum, if there are ballots
  std::vector<uint32_t> groups_;  // of each cell: those that shift together
  Eigen::VectorXd pins_;          // H gains, for each group, the outer product of these
  Eigen::MatrixXd roots_;         // R's square blocks, side by side
  Eigen::VectorXd own_;
  Eigen::VectorXd clustered_;
};

}  // namespace mmnl
