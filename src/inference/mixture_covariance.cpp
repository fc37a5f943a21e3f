#include "inference/mixture_covariance.h"

#include "fit/options.h"
#include "inference/sandwich.h"
#include "summary/sampling.h"

namespace mmnl {
namespace {

// With draws, a fit of several components has two stages: fit/estimate.h. The shares and the trait effects
// have the first stage's errors. The utilities and the coefficients have the second's, which takes the
// memberships as known, or else the first's at the second's scale, which does not.
class MixtureCovariance final : public Covariance {
 public:
  MixtureCovariance(const Model& model, Summary rows) : Covariance(model, std::move(rows)) {
    if (!model.decisive) {
      const bool is_layered =
          parameters.components() > 1 && evidence.counts.has_weights && !evidence.counts.has_draws;
      first_.emplace(evidence, Reading{is_layered ? Reading::Kind::decisive : Reading::Kind::plain},
                     parameters, prior_of(model));
      return;
    }
    const Model decisive = at_decisive_scale(model);
    const Parameters placing = parameters_of(decisive);
    first_.emplace(evidence, Reading{Reading::Kind::decisive}, placing, prior_of(decisive));
    second_.emplace(evidence, Reading{Reading::Kind::placed, placing}, parameters, prior_of(model));

    // By least squares, component by component.
    const auto components = static_cast<Eigen::Index>(parameters.components());
    const auto tastes = static_cast<Eigen::Index>(parameters.layout.items + parameters.layout.features);
    const Eigen::Map<const Eigen::ArrayXXd> from(placing.values.data(), components, tastes);
    const Eigen::Map<const Eigen::ArrayXXd> to(parameters.values.data(), components, tastes);
    scales_ =
        ((from * to).rowwise().sum() / (from.square().rowwise().sum() + 1e-12)).min(1).replicate(tastes, 1);
  }

  JointErrors errors_of(const Functions& functions) override {
    JointErrors errors = second_ ? errors_of_both(functions) : first_->errors_of(functions);
    if (parameters.components() > 1 && remarks.empty() && first_->is_at_saddle()) {
      remarks.push_back({Remark::Level::warning,
                         "the model is not a clear optimum for this summary, so its errors are rough",
                         {},
                         "Pass the summary that the model was fitted to, with method => 'likelihood', or fit "
                         "fewer components."});
    }
    return errors;
  }

 private:
  [[nodiscard]] Prior prior_of(const Model& model) const {
    if (!model.report) return {kDefaultPrior, evidence.islands};
    // Finding each item's neighbours takes several passes, so a prior that ignores them is shown no rows.
    const std::optional<Hyperparameters>& learned = model.report->learned;
    return {checked_prior(model.report->prior), learned,
            learned && learned->neighbours != 0 ? evidence : counts_alone_};
  }

  JointErrors errors_of_both(const Functions& functions) {
    Eigen::VectorXd scales = Eigen::VectorXd::Ones(functions.cols());
    scales.head(scales_.size()) = scales_;
    JointErrors errors = first_->errors_of(functions * scales.asDiagonal());
    Functions of_tastes = functions;
    of_tastes.prune(
        [&](Eigen::Index /*row*/, Eigen::Index cell, double /*factor*/) { return cell < scales_.size(); });
    if (of_tastes.nonZeros() == 0) return errors;
    std::ranges::move(second_->errors_of(of_tastes), std::back_inserter(errors));
    return errors;
  }

  Panel no_rows_ = reweighted(summary.panel, std::vector<double>(summary.panel.persons()));
  Evidence counts_alone_{no_rows_, evidence.counts, evidence.islands};
  std::optional<Sandwich> first_;
  std::optional<Sandwich> second_;
  Eigen::VectorXd scales_;  // from the first stage to the second, of each utility and coefficient
};

}  // namespace

std::unique_ptr<Covariance> mixture_covariance(const Model& model, Summary summary) {
  return std::make_unique<MixtureCovariance>(model, std::move(summary));
}

}  // namespace mmnl
