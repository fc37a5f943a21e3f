#pragma once

#include <Eigen/Cholesky>
#include <array>
#include <optional>

#include "inference/covariance.h"
#include "inference/information.h"
#include "inference/lanczos.h"

namespace mmnl {

// The errors of linear functions of the parameters, by the sandwich H^-1 M H^-1. One account takes M as
// the model expects it, which without draws gives H^-1, and the other as the people show it.
class Sandwich {
 public:
  Sandwich(const Evidence& evidence, const Reading& reading, Parameters parameters, Prior prior);

  // By the most exact of the three methods below that is affordable. The choice depends on sizes alone.
  JointErrors errors_of(const Functions& functions);

  // From the dense matrices: a pass for each parameter.
  JointErrors exact(const Functions& functions);
  // From H^-1 times each function: about ten passes for each.
  JointErrors solved(const Functions& functions);
  // From a few draws of N(0, H^-1), however many the functions. The diagonals stand in for the sandwich.
  JointErrors sampled(const Functions& functions);

  // Whether the work so far has met a direction in which the objective curves upwards.
  [[nodiscard]] bool is_at_saddle() const;

 private:
  // Cholesky's factors of H and M within the span of some vectors.
  struct Factors {
    Eigen::LLT<Eigen::MatrixXd> hessian;
    std::array<Eigen::LLT<Eigen::MatrixXd>, 2> scatters;

    [[nodiscard]] JointErrors errors_of(const Eigen::MatrixXd& functions) const;
  };

  // `project` takes a matrix's product with the vectors into their span.
  Factors factorise(const RowMatrix& vectors, const std::function<RowMatrix(const RowMatrix&)>& project);

  Information information_;
  Eigen::Index cheap_passes_;
  Lanczos lanczos_;
  std::optional<Factors> whole_;
  bool is_indefinite_ = false;
};

}  // namespace mmnl
