#include "fit/comparison.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/limits.h"
#include "fit/attribute_diagnostics.h"
#include "fit/components.h"
#include "fit/diagnostics.h"
#include "fit/refusals.h"
#include "selection/agreement.h"
#include "selection/folds.h"
#include "summary/layers.h"

namespace mmnl {
namespace {

// Fits 1, 2, 3, ... components to some rows, each also from the one before.
class Ladder {
 public:
  Ladder(const Panel& panel, const FitOptions& options, Effort effort)
      : evidence(panel), rows(evidence), options_(options), effort_(effort) {
    last_.mixture = Parameters(layout_of(panel, 1)).mixture();
  }

  // Where the people cannot tell so many apart, it is the last fit again.
  const Estimate& fit(size_t components) {
    if (components > most_components(evidence) || evidence.panel.persons() == 0) return last_;
    SearchOptions search = this->search(components);
    if (components > 1) search.starts.push_back({last_.mixture, "neighbour"});
    return last_ = separate_components(rows, search);
  }

  // The last fit as a model would report it.
  Mixture with_draws() {
    const size_t components = last_.mixture.components();
    return has_two_scales(evidence.counts, components) ? count_draws(rows, last_, search(components)).mixture
                                                       : last_.mixture;
  }

  Evidence evidence;
  RowsInMemory rows;

 private:
  [[nodiscard]] SearchOptions search(size_t components) const {
    SearchOptions result = search_options(components, options_);
    result.effort = effort_;
    return result;
  }

  const FitOptions& options_;
  Effort effort_;
  Estimate last_;
};

void remark_on_ceiling(const Evidence& evidence, size_t asked, size_t wanted, std::vector<Remark>& remarks) {
  if (most_components(evidence) < asked) {
    remarks.push_back({Remark::Level::notice,
                       concat("stopped at ", counted(most_components(evidence), "component")),
                       why_no_more(evidence),
                       {}});
  } else if (wanted > asked) {
    remarks.push_back(
        {Remark::Level::notice,
         concat("the best of these is max_components, ", asked, ", but the data holds ", wanted),
         {},
         "Raise max_components to see them."});
  }
}

}  // namespace

size_t checked_max_components(int64_t components) {
  if (components >= 1 && static_cast<size_t>(components) <= kMaxComponents) return components;
  throw Error(components < 1 ? Fault::invalid_value : Fault::limit,
              concat("max_components must be from 1 to ", kMaxComponents, ", not ", components),
              "Every number of components from 1 to max_components is fitted.");
}

Comparison compare_components(const Summary& summary, const FitOptions& options) {
  require_usable_rows(summary);
  const Panel& panel = summary.panel;
  Ladder whole(panel, options, kThoroughEffort);
  const Evidence& evidence = whole.evidence;
  const size_t most = std::min(options.components, most_components(evidence));
  require_answerable(evidence, most, options.fixed_prior());
  require_memory(static_cast<double>(summary.items.size() * most * (4 * most + 40)), "keeping every model");

  Comparison comparison;
  remark_on_rows(summary, comparison.remarks);
  Design design = summary.design;
  remark_on_design(summary, design, comparison.remarks);
  remark_on_items(summary.items, evidence.islands, find_one_sided_items(panel), comparison.remarks);
  const Choice choice = choose_components(summary, evidence);
  comparison.recommended = std::min(choice.components, most);
  comparison.remarks.insert(comparison.remarks.end(), choice.remarks.begin(), choice.remarks.end());
  remark_on_ceiling(evidence, options.components, choice.components, comparison.remarks);

  Random random = random_stream(options.seed, uint64_t{1} << 40);  // one that no search uses
  const std::vector<Fold> folds = deal_folds(panel, 2, random);
  std::array<Ladder, 2> halves{
      {{folds[0].training, options, kQuickEffort}, {folds[1].training, options, kQuickEffort}}};
  const std::optional<Panel> decisive =
      evidence.counts.has_draws ? std::optional(without_draws(panel)) : std::nullopt;
  PanelLikelihood placing(decisive ? *decisive : panel);
  PanelLikelihood scoring(panel);
  for (size_t components = 1; components <= most; ++components) {
    report_progress(concat("comparing ", counted(components, "component")));
    double held_out = 0;
    std::array<Posteriors, 2> placed;
    for (size_t half = 0; half < halves.size(); ++half) {
      placed.at(half) = placing.posteriors(halves.at(half).fit(components).mixture, Precision::full);
      if (decisive)
        placed.at(half).log_likelihoods =
            scoring.posteriors(halves.at(half).with_draws(), Precision::full).log_likelihoods;
      held_out += std::transform_reduce(folds[half].held_out.begin(), folds[half].held_out.end(),
                                        placed.at(half).log_likelihoods.begin(), 0.0);
    }
    const Estimate& estimate = whole.fit(components);
    const bool has_groups = components > 1;
    comparison.candidates.push_back(
        {make_model(summary, whole.rows, panel.people(), estimate, options),
         panel.people() > 1 ? std::optional(held_out) : std::nullopt,
         has_groups
             ? relative_entropy(panel, placing.posteriors(estimate.mixture, Precision::full).memberships)
             : 1,
         has_groups ? std::optional(adjusted_rand_index(panel, placed[0].memberships, placed[1].memberships))
                    : std::nullopt});
  }
  return comparison;
}

}  // namespace mmnl
