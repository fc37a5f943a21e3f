#include "fit/hierarchy.h"

#include "base/limits.h"
#include "hierarchical/hierarchical.h"
#include "hierarchical/placement.h"
#include "model/units.h"
#include "summary/layers.h"
#include "tastes/alignment.h"

namespace mmnl {
namespace {

void require_personal_evidence(const FitRows& rows) {
  const Counts& counts = rows.all.evidence().counts;
  const Panel& panel = rows.at_hand.panel;
  if (panel.features == 0 && (counts.only_single_pairs || counts.only_single_picks)) {
    throw Error(Fault::unanswerable, "cannot tell how people differ, since each gave only one pair or pick",
                "Give the aggregate each row's respondent, or use the default method.");
  }
  // A ballot speaks of every item, so each of its givers costs them all.
  constexpr double kMostBallotEntries = 2e8;
  const double entries = static_cast<double>(panel.persons()) * static_cast<double>(panel.items);
  if (counts.has_ballots && entries > kMostBallotEntries) {
    throw Error(Fault::limit,
                concat("a hierarchical fit of ballots takes at most ", kMostBallotEntries,
                       " respondents times items, not ", entries),
                "Say which items each respondent saw, with mmnl_rankings or mmnl_choices.");
  }
}

// A spread can only add to the likelihood of the start, so a climb that ends far below it has run away.
void require_finite(const HierarchicalEstimate& found, std::optional<double> at_start) {
  const Parameters means(found.hierarchy.means);
  const Spread& spread = found.hierarchy.spread;
  bool is_finite =
      std::isfinite(found.log_likelihood) && found.log_likelihood > 2 * at_start.value_or(-HUGE_VAL) - 100;
  for (size_t term = 0; term < spread.terms(); ++term) {
    poll_at(term);
    is_finite &=
        std::isfinite(means.at(term, 0)) && spread.covariance(term, term) < kMaxUtility * kMaxUtility / 100;
  }
  if (!is_finite) refuse_unbounded_tastes();
}

}  // namespace

Model fit_hierarchical_model(const FitRows& rows, const FitOptions& options,
                             const std::function<Estimate()>& separate) {
  require_personal_evidence(rows);
  const Summary& summary = rows.at_hand;
  const Evidence& evidence = rows.all.evidence();
  const std::optional<Model>& previous = options.previous;
  Estimate estimate;
  Spread spread;
  if (previous && previous->spread && previous->mixture.components() == options.components) {
    const Model directions = directions_of(*previous);
    Aligned aligned(*previous, &directions, summary, sources_of(*previous, summary.items, false));
    estimate = {aligned.means.mixture(), {}, false, 0, "previous"};
    // A component without people has no log share to climb from.
    for (double& share : estimate.mixture.shares) share = std::max(share, 1e-6);
    if (!options.prior && can_learn_prior(evidence.islands))
      estimate.learned =
          (previous->report ? previous->report->learned : std::nullopt).value_or(Hyperparameters());
    spread = std::move(aligned.spread);
  } else {
    estimate = separate();
  }

  report_progress("fitting individual tastes");
  const std::optional<Panel> layered =
      evidence.counts.has_weights ? std::optional(in_layers(summary.panel)) : std::nullopt;
  HierarchicalEstimate found =
      fit_hierarchy(layered ? *layered : summary.panel, {std::move(estimate.mixture), std::move(spread)},
                    Prior(options.fixed_prior(), estimate.learned, evidence),
                    {.seed = options.seed, .without_own = folded_terms(summary)});
  require_finite(found, estimate.log_likelihood);
  if (layered)
    found.log_likelihood =
        hierarchical_log_likelihood(summary.panel, found.hierarchy.means, found.hierarchy.spread);

  Model model = make_model(summary, rows.all, rows.people,
                           {std::move(found.hierarchy.means), found.log_likelihood, found.converged,
                            found.iterations, std::move(estimate.start), found.learned},
                           options);
  model.spread = spread_in_users_units(summary, found.hierarchy.spread, evidence.islands.of_item);
  return model;
}

}  // namespace mmnl
