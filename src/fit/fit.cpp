#include "fit/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/limits.h"
#include "fit/attribute_diagnostics.h"
#include "fit/components.h"
#include "fit/diagnostics.h"
#include "fit/numbering.h"
#include "fit/refusals.h"
#include "kernel/panel_likelihood.h"
#include "model/units.h"
#include "spectral/spectral.h"

namespace mmnl {
namespace {

Estimate estimate_mixture(const FitRows& rows, size_t components, const FitOptions& options) {
  require_answerable(rows.all.evidence, components, options.prior);
  if (options.method == Method::spectral) {
    return {
        spectral_fit(rows.at_hand.panel, components, options.prior, options.seed), {}, true, 0, "spectral"};
  }
  SearchOptions search{components, options.prior, options.seed};
  // Only a likelihood fit has been through the race itself.
  search.warm =
      options.previous && options.previous->report && options.previous->report->method == "likelihood";
  if (options.previous) search.starts.push_back({mixture_over(*options.previous, rows.at_hand), "previous"});
  return maximise_likelihood(rows.all, search);
}

Model complete_model(const Summary& summary, const Evidence& evidence, double people, Likelihood& data,
                     Estimate estimate, const FitOptions& options) {
  Mixture mixture = tidy_mixture(std::move(estimate.mixture), evidence.islands, summary.panel);
  if (options.previous) mixture = keep_numbers(mixture, mixture_over(*options.previous, summary));
  // Over millions of entries the floats' errors cancel to 8 digits or more, and doubles would cost two
  // passes.
  const bool is_large = evidence.counts.entries >= 4'000'000 && evidence.counts.persons >= 100'000;
  if (!is_large || !estimate.log_likelihood) {
    Statistics statistics;
    data.evaluate(mixture, Order::value, is_large ? Precision::single : Precision::full, statistics);
    estimate.log_likelihood = statistics.log_likelihood;
  }
  Model model = model_of(summary, std::move(mixture), evidence.islands.of_item, evidence.counts.appearances);
  model.report = FitReport{.respondents = people,
                           .rows_used = summary.tally.used,
                           .rows_skipped = summary.tally.skipped(),
                           .log_likelihood = estimate.log_likelihood,
                           .prior = options.prior,
                           .converged = estimate.converged,
                           .iterations = estimate.iterations,
                           .method = options.method == Method::spectral ? "spectral" : "likelihood",
                           .start = std::move(estimate.start),
                           .design_effect = 1 + evidence.counts.unevenness / people};
  return model;
}

}  // namespace

size_t checked_components(int64_t components) {
  if (components >= 0 && static_cast<size_t>(components) <= kMaxComponents) return components;
  throw Error(components < 0 ? Fault::invalid_value : Fault::limit,
              concat("components must be from 0 to ", kMaxComponents, ", not ", components),
              "Use 1 for one overall ranking, or 0 to choose from the data.");
}

Method checked_method(std::string_view name) {
  if (name == "likelihood") return Method::likelihood;
  if (name == "spectral") return Method::spectral;
  throw Error(Fault::invalid_value, concat("unknown method ", quoted_id(name)),
              "Use 'likelihood' or 'spectral'.");
}

double checked_prior(double prior) {
  if (!(prior >= 0 && prior <= kMaxTimes)) {
    throw Error(
        Fault::out_of_range,
        concat("prior must be a number from 0 to ", kMaxTimes, ", not ", number_text(prior)),
        concat("It is the precision of a normal prior on each utility. The default is ", kDefaultPrior, "."));
  }
  // With no prior at all, an unbeaten item would have no finite optimum.
  constexpr double kFaintestPrior = 1e-12;
  return std::max(prior, kFaintestPrior);
}

Mixture tidy_mixture(Mixture mixture, const Islands& islands, const Panel& panel) {
  // Digits beyond the ninth are the optimiser's noise, and would break ties between items that the data
  // treats alike.
  constexpr double kGrid = 1 << 30;
  islands.centre(mixture.utilities);
  for (double& utility : mixture.utilities) utility = std::nearbyint(utility * kGrid) / kGrid + 0.0;
  islands.centre(mixture.utilities);

  const std::vector<double> shares = average_shares(mixture, panel);
  std::vector<size_t> order(mixture.components());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return shares[a] > shares[b]; });
  return mixture.select(order);
}

Model make_model(const Summary& summary, const Evidence& evidence, Estimate estimate,
                 const FitOptions& options) {
  PanelLikelihood data(summary.panel);
  return complete_model(summary, evidence, summary.panel.people(), data, std::move(estimate), options);
}

Fit fit_model(const Summary& summary, const FitOptions& options) {
  require_usable_rows(summary);
  const Evidence evidence(summary.panel);
  PanelLikelihood data(summary.panel);
  return fit_rows({summary, evidence, summary.panel.people(), find_one_sided_items(summary.panel),
                   rows_in_memory(data, evidence)},
                  options);
}

Fit fit_rows(const FitRows& rows, const FitOptions& options) {
  Fit fit;
  if (options.method == Method::spectral) refuse_spectral_design(rows.at_hand.design);
  remark_on_rows(rows.at_hand, fit.remarks);
  remark_on_items(rows.at_hand.items, rows.all.evidence.islands, rows.one_sided, fit.remarks);
  if (options.components != 1 && options.method == Method::likelihood &&
      most_components(rows.all.evidence) > 1)
    remark_on_times(rows.at_hand.panel, fit.remarks);
  const auto estimate_with = [&](size_t components) { return estimate_mixture(rows, components, options); };
  Estimate estimate = options.components == 0 ? estimate_chosen_number(rows.evidence_at_hand, rows.people,
                                                                       options, estimate_with, fit.remarks)
                                              : estimate_with(options.components);
  fit.model = complete_model(rows.at_hand, rows.all.evidence, rows.people, rows.all.likelihood,
                             std::move(estimate), options);
  remark_on_design(rows.at_hand, fit.model.design, fit.remarks);
  remark_on_components(fit.model, fit.remarks);
  remark_on_numbers(fit.model, rows.at_hand, options.previous, fit.remarks);
  return fit;
}

}  // namespace mmnl
