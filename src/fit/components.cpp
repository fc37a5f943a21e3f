#include "fit/components.h"

#include <atomic>
#include <cmath>

#include "base/host.h"
#include "base/limits.h"
#include "fit/attribute_diagnostics.h"
#include "fit/diagnostics.h"
#include "fit/refusals.h"
#include "kernel/panel_likelihood.h"
#include "selection/cross_validation.h"
#include "spectral/spectral.h"

namespace mmnl {
namespace {

// The time to choose grows with the square of the number chosen.
constexpr size_t kMostChosen = 20;

// Whether the data could answer for fewer components. Too little memory stays an error, or the setting would
// choose the model.
bool asks_too_much(const Error& error) { return error.fault() == Fault::unanswerable; }

Estimate estimate_beside(const Evidence& evidence, size_t components, const Mixture* neighbour,
                         const FitOptions& options, Effort effort) {
  SearchOptions search = search_options(components, options);
  search.effort = effort;
  if (neighbour != nullptr) search.starts.push_back({*neighbour, "neighbour"});
  RowsInMemory rows(evidence);
  return separate_components(rows, search);
}

// options.previous has no part in it: that model may have seen the people held out.
FoldFitter likelihood_fitter(const FitOptions& options) {
  return [&options](const Evidence& training, size_t components,
                    const Mixture* neighbour) -> std::optional<Mixture> {
    if (components > most_components(training)) return std::nullopt;
    return estimate_beside(training, components, neighbour, options, kQuickEffort).mixture;
  };
}

// Sets `is_spent` once the moments identify no more components.
FoldFitter spectral_fitter(const FitOptions& options, std::atomic<bool>& is_spent) {
  return [&](const Evidence& training, size_t components,
             const Mixture* /*neighbour*/) -> std::optional<Mixture> {
    try {
      return spectral_fit(training.panel, components, options.fixed_prior(), options.seed);
    } catch (const TooFewComponents&) {
      return std::nullopt;
    } catch (const Error& error) {
      if (error.fault() != Fault::unanswerable) throw;
      is_spent = true;
      return std::nullopt;
    }
  };
}

struct Choice {
  size_t components = 1;
  std::string reason;
};

std::string why_no_more(const Evidence& evidence) {
  if (const char* answer = lone_answer(evidence.counts)) {
    return concat("Every respondent gave ", answer,
                  ", and components show only in several answers from one person.");
  }
  return concat("The summary has only ", counted(most_components(evidence), "distinct respondent"), ".");
}

// The most components that are tried, and why.
Choice limit_of_choice(const Evidence& evidence) {
  return std::min(
      {Choice{most_components(evidence), why_no_more(evidence)},
       Choice{most_worth_trying(evidence), "The items have too few comparisons each to try more."},
       Choice{kMostChosen, "That is the most that are tried. More may predict better still."}},
      [](const Choice& a, const Choice& b) { return a.components < b.components; });
}

Choice choose_number(const Evidence& evidence, const FitOptions& options) {
  Choice limit = limit_of_choice(evidence);
  if (limit.components == 1) return limit;
  Choice choice;
  try {
    const std::optional<Panel> part = enough_to_choose(evidence, options.seed);
    std::optional<Evidence> thinned;
    // Spectral fits with too few components can be far worse than one, so their peak means nothing.
    const bool is_spectral = options.method == Method::spectral;
    std::atomic<bool> is_spent = false;
    CrossValidation validation(part ? thinned.emplace(*part) : evidence,
                               is_spectral ? spectral_fitter(options, is_spent) : likelihood_fitter(options),
                               options.seed, CrossValidation::Scope::enough);
    while (validation.tried() < limit.components &&
           !(is_spectral ? is_spent.load() : validation.has_peaked())) {
      require_answerable(evidence, validation.tried() + 1, options.fixed_prior());
      validation.try_next();
      choice.components = validation.best();
    }
    if (choice.components == limit.components) return limit;
    choice.reason = "More did not predict held-out respondents clearly better.";
  } catch (const Error& error) {
    if (!asks_too_much(error)) throw;
    choice.reason = concat("More could not be tried: ", error.what(), ".");
  }
  return choice;
}

// One less the entropy of people's memberships, as a part of the most that it could be.
double relative_entropy(const Panel& panel, const Mixture& mixture) {
  const size_t components = mixture.components();
  if (components == 1) return 1;
  const Buffer<double> memberships = PanelLikelihood(panel).posteriors(mixture, Precision::full).memberships;
  double entropy = 0;
  for (size_t cell = 0; cell < memberships.size(); ++cell) {
    poll_at(cell);
    const double membership = memberships[cell];
    if (membership > 0) entropy -= panel.weights[cell / components] * membership * std::log(membership);
  }
  return std::max(0.0, 1 - entropy / (panel.people() * std::log(static_cast<double>(components))));
}

}  // namespace

Estimate estimate_chosen_number(const Evidence& evidence, double people, const FitOptions& options,
                                const std::function<Estimate(size_t components)>& estimate,
                                std::vector<Remark>& remarks) {
  for (Choice choice = choose_number(evidence, options);; --choice.components) {
    try {
      Estimate found = estimate(choice.components);
      // A fold's fit may have gained only by climbing on where the one before it stopped.
      if (!degenerate_components(found.mixture, people).empty()) {
        choice.reason = "One more came out empty, or as a duplicate.";
        continue;
      }
      remarks.push_back(
          {Remark::Level::notice, concat("chose ", counted(choice.components, "component"), " from the data"),
           choice.reason, "Pass components to set the number yourself. mmnl_compare shows the candidates."});
      return found;
    } catch (const Error& error) {
      if (choice.components == 1 || !asks_too_much(error)) throw;
      choice.reason = concat("More could not be fitted: ", error.what(), ".");
    }
  }
}

size_t checked_max_components(int64_t components) {
  if (components >= 1 && static_cast<size_t>(components) <= kMaxComponents) return components;
  throw Error(components < 1 ? Fault::invalid_value : Fault::limit,
              concat("max_components must be from 1 to ", kMaxComponents, ", not ", components),
              "Every number of components from 1 to max_components is fitted.");
}

Comparison compare_components(const Summary& summary, const FitOptions& options) {
  require_usable_rows(summary);
  const Evidence evidence(summary.panel);
  const size_t most = std::min(options.components, most_components(evidence));
  require_answerable(evidence, most, options.fixed_prior());
  require_memory(static_cast<double>(summary.items.size() * most * (4 * most + 40)), "keeping every model");
  Comparison comparison;
  remark_on_rows(summary, comparison.remarks);
  Design design = summary.design;
  remark_on_design(summary, design, comparison.remarks);
  remark_on_items(summary.items, evidence.islands, find_one_sided_items(summary.panel), comparison.remarks);
  if (most < options.components) {
    comparison.remarks.push_back({Remark::Level::notice,
                                  concat("stopped at ", counted(most, "component")),
                                  why_no_more(evidence),
                                  {}});
  }

  CrossValidation validation(evidence, likelihood_fitter(options), options.seed);
  RowsInMemory rows(evidence);
  std::vector<Candidate>& candidates = comparison.candidates;
  for (size_t components = 1; components <= most; ++components) {
    const double held_out = validation.try_next();
    const Mixture* neighbour = candidates.empty() ? nullptr : &candidates.back().model.mixture;
    Estimate estimate = estimate_beside(evidence, components, neighbour, options, kThoroughEffort);
    const double entropy = relative_entropy(summary.panel, estimate.mixture);
    candidates.push_back({make_model(summary, rows, summary.panel.people(), std::move(estimate), options),
                          summary.panel.people() > 1 ? std::optional(held_out) : std::nullopt, entropy});
  }
  comparison.recommended = validation.best();
  return comparison;
}

}  // namespace mmnl
