#include "inference/shares.h"

#include "base/pacer.h"
#include "inference/person_gradients.h"

namespace mmnl {

// A share is the people's mean probability of the component, which is a logit in their traits. So it has the
// error of that logit's parameters, and the error of a mean.
std::vector<double> share_errors(Covariance& covariance) {
  using Eigen::VectorXd;
  const Layout& layout = covariance.parameters.layout;
  if (layout.components == 1) return {0};
  const Panel& panel = covariance.summary.panel;
  const auto components = static_cast<Eigen::Index>(layout.components);
  const auto traits = static_cast<Eigen::Index>(layout.traits);
  const std::vector<double> average = average_shares(covariance.parameters.mixture(), panel);
  const Eigen::Map<const VectorXd> shares(average.data(), components);

  // By the trait effects and then the log shares, which end the layout.
  Eigen::MatrixXd gradients = Eigen::MatrixXd::Zero(components, (traits + 1) * components);
  gradients.rightCols(components) = shares.asDiagonal();
  VectorXd of_mean = VectorXd::Zero(components);
  if (traits == 0) {
    gradients -= shares * shares.transpose();
  } else {
    const Buffer<double> memberships = memberships_by_traits(panel, covariance.parameters);
    const double people = panel.people();
    Pacer pacer;
    for (size_t person = 0; person < panel.persons(); ++person) {
      pacer.advance(gradients.size());
      const Eigen::Map<const VectorXd> own(&memberships[person * layout.components], components);
      const double part = panel.weights[person] / people;
      Eigen::MatrixXd logit = -part * own * own.transpose();
      gradients.rightCols(components) += logit;
      logit.diagonal() += part * own;
      for (Eigen::Index trait = 0; trait < traits && person < panel.named; ++trait)
        gradients.middleCols(trait * components, components) +=
            panel.trait_values[person * traits + trait] * logit;
      of_mean += panel.variance_weight(person) / (people * people) * (own - shares).cwiseAbs2();
    }
  }
  FunctionList list(covariance);
  for (const auto& gradient : gradients.rowwise()) {
    for (Eigen::Index cell = 0; cell < gradient.size(); ++cell)
      list.add_cell(layout.size() - gradient.size() + cell, gradient[cell]);
    list.end_function();
  }
  // No number between 0 and 1 can vary more.
  const VectorXd errors =
      standard_errors(covariance.errors_of(list.functions()), [&](const JointError& error) {
        return VectorXd(error.variances() + of_mean);
      }).cwiseMin(0.5);
  return {errors.begin(), errors.end()};
}

}  // namespace mmnl
