#include "optimise/refinement.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/host.h"

namespace mmnl {

bool climb_in_view(Ascent& ascent, size_t passes, double tolerance) {
  constexpr size_t kPassesPerReport = 5;
  for (const size_t last = ascent.passes() + passes; ascent.passes() < last;) {
    report_progress(concat("refining, pass ", ascent.passes()));
    if (ascent.climb(kPassesPerReport, tolerance)) return true;
  }
  return false;
}

// A gain of 1/2 for each utility would move each by a standard error. Stop far below that, and once the
// objective's eighth digit is settled, unless the data is so sparse that its optima differ by more.
double tolerance_for(size_t utilities, double objective, double tightest) {
  const double one_each = static_cast<double>(utilities) / std::abs(objective);
  const double tolerance = std::min(1e-3 * one_each, std::max(3e-8, 2e-3 * one_each * one_each));
  return std::clamp(tolerance, tightest, kRoughTolerance);
}

double final_tolerance(const Ascent& ascent, Effort effort) {
  return tolerance_for(ascent.mixture().utilities.size(), ascent.value(),
                       effort == Effort::quick ? 1e-6 : 1e-9);
}

Estimate finish_climb(Ascent& ascent, double tolerance, size_t cost, std::string start, Effort effort) {
  const bool is_single = ascent.mixture().components() == 1;
  // One component is slow only along a chain, and gets there. Several can creep on for ever.
  const size_t most_passes = is_single ? kMostPasses : effort == Effort::quick ? 200 : 3000;
  bool converged = climb_in_view(ascent, most_passes, tolerance);
  // Where passes are cheap, go on to the last digits.
  const size_t spare_passes = 10'000'000 / (cost + 10 * ascent.mixture().utilities.size());
  if (effort == Effort::thorough && spare_passes >= 10) {
    ascent.use_full_precision();
    converged |= climb_in_view(ascent, std::min(spare_passes * (is_single ? 10 : 1), most_passes),
                               is_single ? 1e-26 : 1e-13);
  }
  converged &= !ascent.has_met_limit();
  if (std::optional<Mixture> ahead = ascent.anticipated_mixture())
    return {std::move(*ahead), std::nullopt, converged, ascent.steps(), std::move(start)};
  return {ascent.mixture(), ascent.log_likelihood(), converged, ascent.steps(), std::move(start)};
}

// Along a flat direction, steps gain only a small part of what is left. But if a component is to spare, what
// is left there is noise.
Estimate finish_from_afar(Ascent& ascent, size_t cost, std::string start, Effort effort) {
  double tolerance = final_tolerance(ascent, effort);
  if (const Overlap overlap = ascent.overlap(); !overlap.has_spare_component) {
    if (effort == Effort::thorough) tolerance *= std::max(overlap.firmness, 0.01);
  } else if (cost >= kCostlyPass) {
    const double negligible = chance_gain(ascent.mixture()) / 500;
    tolerance = std::clamp(negligible / std::abs(ascent.value()), tolerance, kRoughTolerance);
  }
  return finish_climb(ascent, tolerance, cost, std::move(start), effort);
}

Estimate refine(Likelihood& data, const Objective& objective, size_t cost, Start start, Effort effort) {
  Ascent ascent(data, objective, std::move(start.mixture));
  return finish_from_afar(ascent, cost, std::move(start.name), effort);
}

}  // namespace mmnl
