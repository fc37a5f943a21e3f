#include "likelihood/search.h"

#include <algorithm>

#include "base/error.h"
#include "base/host.h"
#include "base/threads.h"
#include "likelihood/panel_likelihood.h"
#include "likelihood/sample.h"

namespace mmnl {

Start find_best_start(const Evidence& evidence, const SearchOptions& options) {
  if (options.components == 1) return {Mixture(evidence.panel.items, 1), "zero"};
  Random random = random_stream(options.seed, 0);
  const Sample sample(evidence, options.components, random);
  const Evidence& part = sample.evidence();
  const Objective objective{options.prior, part.islands, part.census.rows};
  std::vector<std::pair<double, Mixture>> ends(8);
  parallel_for(ends.size(), [&](size_t index) {
    Random own = random_stream(options.seed, index + 1);
    Mixture start(part.panel.items, options.components);
    for (double& utility : start.utilities) utility = draw_uniform(own) - 0.5;
    PanelLikelihood data(part.panel);
    Ascent ascent(data, objective, start);
    ascent.climb(100, 1e-6);
    ends[index] = {ascent.value(), ascent.mixture()};
  });
  const auto best = std::max_element(ends.begin(), ends.end(),
                                     [](const auto& a, const auto& b) { return a.first < b.first; });
  return {sample.widen(best->second), "random"};
}

Estimate refine(Likelihood& data, const Objective& objective, size_t entries, Start start,
                SearchOptions::Effort effort) {
  constexpr size_t kMostPasses = 20'000;
  constexpr size_t kPassesPerReport = 5;
  const bool thorough = effort == SearchOptions::Effort::thorough;
  const size_t components = start.mixture.components();
  Ascent ascent(data, objective, std::move(start.mixture));
  const auto climb = [&](size_t passes, double tolerance) {
    const size_t last = ascent.passes() + passes;
    while (ascent.passes() < last) {
      report_progress(concat("refining, pass ", ascent.passes()));
      if (ascent.climb(kPassesPerReport, tolerance)) return true;
    }
    return false;
  };
  bool converged = climb(kMostPasses, thorough ? 1e-9 : 1e-6);
  // Where passes are cheap, go on to the last digits.
  const size_t spare_passes = 30'000'000 / (entries + ascent.mixture().utilities.size());
  if (thorough && spare_passes >= 10) {
    ascent.use_full_precision();
    converged |= climb(std::min(spare_passes, kMostPasses), components == 1 ? 1e-26 : 1e-14);
  }
  return {ascent.mixture(), ascent.log_likelihood(), converged, ascent.steps(), std::move(start.name)};
}

Estimate maximise_likelihood(const Evidence& evidence, const SearchOptions& options) {
  PanelLikelihood data(evidence.panel);
  return refine(data, {options.prior, evidence.islands, evidence.census.rows}, evidence.census.entries,
                find_best_start(evidence, options), options.effort);
}

}  // namespace mmnl
