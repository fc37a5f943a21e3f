#pragma once

#include <Eigen/Cholesky>
#include <array>
#include <memory>
#include <optional>

#include "inference/covariance.h"
#include "inference/information.h"
#include "inference/lanczos.h"

namespace mmnl {

// The errors of linear functions of the parameters, by the sandwich H^-1 M H^-1. One account takes M as
// the model expects it, which without draws gives H^-1, and the other as the people show it.
//
// Where each parameter has thousands of answers, the diagonals come from them all, and how the parameters
// move together from a sample of the people.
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
  [[nodiscard]] bool is_from_sample() const { return sample_ != nullptr; }

 private:
  // Cholesky's factors of H and M within the span of some vectors.
  struct Factors {
    Eigen::LLT<Eigen::MatrixXd> hessian;
    std::array<Eigen::LLT<Eigen::MatrixXd>, 2> scatters;

    [[nodiscard]] JointErrors errors_of(const Eigen::MatrixXd& functions) const;
  };

  struct Sample {
    Panel panel;
    std::vector<double> inclusions;
    std::optional<Evidence> evidence;
  };

  [[nodiscard]] Eigen::Index cheap_passes() const;
  void use_floats();
  void start_lanczos();
  void thin_out(const Reading& reading);
  void add_draw();
  Eigen::VectorXd whitened_times(const Eigen::VectorXd& vector);
  // From H, its prior's part and the people's part of M, all within one span.
  Factors factorise(const Eigen::MatrixXd& hessian, const Eigen::MatrixXd& prior,
                    const Eigen::MatrixXd& scatter, Precision precision);

  std::unique_ptr<Sample> sample_;
  std::unique_ptr<Information> information_;
  Eigen::VectorXd corrections_;  // of each cell's error, from the sample's to everybody's
  Precision precision_ = Precision::full;
  std::optional<Lanczos> lanczos_;
  std::vector<Eigen::MatrixXd> draws_;  // x and H x, whitened
  std::optional<Factors> whole_;
  bool is_indefinite_ = false;
};

}  // namespace mmnl
