#pragma once

#include <Eigen/SparseCore>

#include "inference/band.h"
#include "inference/pair_hessian.h"
#include "inference/person_gradients.h"
#include "optimise/objective.h"
#include "summary/evidence.h"

namespace mmnl {

// The two matrices of the sandwich at a fitted point, known by their products with vectors:
//   H, minus the objective's Hessian. The shifts that the likelihood cannot see are pinned, which changes the
//      variance of no difference.
//   M, the sum of the outer products of people's gradients, plus the prior's precision.
class Information {
 public:
  // `inclusions` are as in People.
  Information(const Evidence& evidence, const Reading& reading, Parameters parameters, Prior prior,
              std::span<const double> inclusions = {});

  [[nodiscard]] const Layout& layout() const { return point_.parameters.layout; }
  [[nodiscard]] Eigen::Index size() const { return static_cast<Eigen::Index>(layout().size()); }

  [[nodiscard]] const Evidence& evidence() const { return evidence_; }
  [[nodiscard]] const Parameters& parameters() const { return point_.parameters; }
  [[nodiscard]] const Prior& prior() const { return objective_.prior; }

  // Call it before the first product with H or R.
  // A band hides how soft a ladder is, which a sample must show.
  void prepare_products(bool may_use_band);

  // H v, in one pass.
  Eigen::VectorXd hessian_times(const Eigen::VectorXd& vector, Precision precision);
  // The prior's part of H v and of M v.
  [[nodiscard]] Eigen::VectorXd prior_times(const Eigen::VectorXd& vector) const;
  // The part of the data's information that the model expects in M. It is 1, unless there are draws.
  [[nodiscard]] double dispersion() const { return dispersion_; }
  // The people's part of M, and of V' M V. Each takes one pass.
  [[nodiscard]] Eigen::MatrixXd scatter() const;
  [[nodiscard]] Eigen::MatrixXd scatter_within(const Eigen::MatrixXd& vectors, Precision precision) const;

  // R v or R' v, where R' H R is near the identity. R R' is the covariance that each row of the parameters
  // would have were the others known, or along a narrow ladder nearly H^-1 itself.
  [[nodiscard]] Eigen::VectorXd root_times(Eigen::VectorXd vector, bool transposed = false) const;
  // With x = R draw and R' H x = force: x, less the part of each utility that is its own.
  [[nodiscard]] Eigen::VectorXd inherited(const Eigen::VectorXd& draw, Eigen::VectorXd force) const;
  // Each cell's variance were the other rows known, and the same by the larger of M and what is expected of
  // it.
  [[nodiscard]] const Eigen::VectorXd& own_variances() const { return own_; }
  [[nodiscard]] const Eigen::VectorXd& clustered_variances() const { return clustered_; }
  // As in PersonSquares.
  [[nodiscard]] const Buffer<float>& leverages() const { return leverages_; }

  // About the least eigenvalue that the prior gives R' H R. Its softest directions make up most of the
  // utilities, so this is its Rayleigh quotient there.
  [[nodiscard]] double softness() const;
  // Whether the point lies within a tenth of a standard error of a top, with no component to spare.
  [[nodiscard]] bool is_settled() const;

 private:
  [[nodiscard]] Eigen::VectorXd centred(Eigen::VectorXd vector) const;
  [[nodiscard]] Eigen::VectorXd precision_times(const Eigen::VectorXd& vector) const;
  [[nodiscard]] Eigen::VectorXd group_sums(const Eigen::VectorXd& vector) const;
  [[nodiscard]] Eigen::SparseMatrix<double> with_ballots() const;
  void invert_rows(const Eigen::VectorXd& diagonal);
  void factorise_rows(const Eigen::VectorXd& diagonal, const Eigen::VectorXd& scatter);

  const Evidence& evidence_;
  Point point_;
  People people_;
  Objective objective_;
  Precision precision_ = Precision::single;  // of the point's gradient
  double dispersion_;
  std::optional<PairHessian> pairs_;
  std::optional<Band> band_;
  Buffer<double> prior_gradient_at_zero_;
  std::vector<uint32_t> groups_;  // of each cell: those that shift together
  Eigen::VectorXd pins_;          // H gains, for each group, the outer product of these
  Eigen::MatrixXf roots_;         // R's square blocks, side by side
  Eigen::VectorXd own_;
  Eigen::VectorXd clustered_;
  Buffer<float> leverages_;
};

}  // namespace mmnl
