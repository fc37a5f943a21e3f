#include "fit/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/threads.h"
#include "fit/attribute_diagnostics.h"
#include "fit/components.h"
#include "fit/diagnostics.h"
#include "fit/draw_rate.h"
#include "fit/hierarchy.h"
#include "fit/numbering.h"
#include "fit/refusals.h"
#include "model/units.h"
#include "spectral/spectral.h"

namespace mmnl {
namespace {

Estimate estimate_mixture(const FitRows& rows, size_t components, const FitOptions& options) {
  require_answerable(rows.all.evidence(), components, options.fixed_prior());
  if (options.method == Method::spectral) {
    return {spectral_fit(rows.at_hand.panel, components, options.fixed_prior(), options.seed),
            {},
            true,
            0,
            "spectral"};
  }
  SearchOptions search = search_options(components, options);
  if (options.previous) {
    const Model previous = at_decisive_scale(*options.previous);
    search.starts.push_back({mixture_over(previous, rows.at_hand), "previous"});
    // Only a likelihood fit has been through the search itself.
    search.warm = previous.report && previous.report->method == "likelihood";
    if (search.warm) search.learned = previous.report->learned;
  }
  return separate_components(rows.all, search);
}

// Digits beyond the ninth are the optimiser's noise, and would break ties between items that the data treats
// alike.
void round_utilities(std::vector<double>& utilities, const Islands& islands) {
  constexpr double kGrid = 1 << 30;
  islands.centre(utilities);
  for (double& utility : utilities) utility = std::nearbyint(utility * kGrid) / kGrid + 0.0;
  islands.centre(utilities);
}

}  // namespace

Model make_model(const Summary& summary, Readable& rows, double people, Estimate estimate,
                 const FitOptions& options) {
  const Evidence& evidence = rows.evidence();
  const size_t components = estimate.mixture.components();
  const auto in_users_units = [&](Mixture mixture) {
    return model_of(summary, std::move(mixture), evidence.islands.of_item, evidence.counts.appearances);
  };
  estimate.mixture = tidy_mixture(std::move(estimate.mixture), evidence.islands, summary.panel);
  if (options.previous)
    estimate.mixture = keep_numbers(estimate.mixture, mixture_over(*options.previous, summary));
  std::optional<DecisiveScale> decisive;
  if (options.method == Method::likelihood && has_two_scales(evidence.counts, components)) {
    Mixture placing = in_users_units(estimate.mixture).mixture;
    decisive = {std::move(placing.utilities), std::move(placing.coefficients), estimate.learned};
    estimate = count_draws(rows, estimate, search_options(components, options));
    round_utilities(estimate.mixture.utilities, evidence.islands);
  }
  // What is reported is the plain reading's.
  const bool is_finite = options.method != Method::hierarchical;
  if (is_finite && components > 1 && needs_decisive_reading(evidence.counts)) estimate.log_likelihood.reset();
  // Over millions of entries the floats' errors cancel to 8 digits or more, and doubles would cost two
  // passes.
  const bool is_large = evidence.counts.entries >= 4'000'000 && evidence.counts.persons >= 100'000;
  if (is_finite && (!is_large || !estimate.log_likelihood)) {
    Statistics statistics;
    rows.likelihood({}).evaluate(estimate.mixture, Order::value,
                                 is_large ? Precision::single : Precision::full, statistics);
    estimate.log_likelihood = statistics.log_likelihood;
  }
  Model model = in_users_units(estimate.mixture);
  if (evidence.counts.has_draws) model.draw_rate = learn_draw_rate(summary.panel, estimate.mixture);
  model.decisive = std::move(decisive);
  model.report = FitReport{
      .respondents = people,
      .rows_used = summary.tally.used,
      .rows_skipped = summary.tally.skipped(),
      .log_likelihood = estimate.log_likelihood,
      .prior = estimate.learned ? estimate.learned->of_one_utility(components) : options.fixed_prior(),
      .converged = estimate.converged,
      .iterations = estimate.iterations,
      .method = std::string(name_of(options.method)),
      .start = std::move(estimate.start),
      .design_effect = 1 + evidence.counts.unevenness / people,
      .learned = estimate.learned};
  return model;
}

Mixture tidy_mixture(Mixture mixture, const Islands& islands, const Panel& panel) {
  round_utilities(mixture.utilities, islands);
  const std::vector<double> shares = average_shares(mixture, panel);
  std::vector<size_t> order(mixture.components());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return shares[a] > shares[b]; });
  return mixture.select(order);
}

Fit fit_model(const Summary& summary, const FitOptions& options) {
  require_usable_rows(summary);
  const Panel& panel = summary.panel;
  // With a long tail of items, each of these searches reads every row.
  Islands islands;
  OneSidedItems one_sided;
  parallel_slices(2, panel.items > 1000 ? 1 : 2, [&](size_t first, size_t last) {
    if (first == 0) islands = find_islands(panel);
    if (last == 2) one_sided = find_one_sided_items(panel);
  });
  const Evidence evidence(panel, count_rows(panel), std::move(islands));
  RowsInMemory rows(evidence);
  return fit_rows({summary, evidence, panel.people(), std::move(one_sided), rows}, options);
}

Fit fit_rows(const FitRows& rows, const FitOptions& options) {
  Fit fit;
  if (options.method == Method::spectral) refuse_spectral_design(rows.at_hand.design);
  remark_on_rows(rows.at_hand, fit.remarks);
  remark_on_items(rows.at_hand.items, rows.all.evidence().islands, rows.one_sided, fit.remarks);
  remark_on_respondents(rows.at_hand, rows.evidence_at_hand.counts, fit.remarks);
  const auto estimate_with = [&](size_t components) { return estimate_mixture(rows, components, options); };
  const auto estimate = [&] {
    return options.components == 0 ? estimate_chosen_number(rows, estimate_with, fit.remarks)
                                   : estimate_with(options.components);
  };
  fit.model = options.method == Method::hierarchical
                  ? fit_hierarchical_model(rows, options, estimate)
                  : make_model(rows.at_hand, rows.all, rows.people, estimate(), options);
  remark_on_design(rows.at_hand, fit.model.design, fit.remarks);
  remark_on_components(fit.model, fit.remarks);
  remark_on_numbers(fit.model, rows.at_hand, options.previous, fit.remarks);
  return fit;
}

}  // namespace mmnl
