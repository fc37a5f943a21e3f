#include "likelihood/search.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/host.h"
#include "likelihood/panel_likelihood.h"
#include "likelihood/race.h"
#include "likelihood/sample.h"

namespace mmnl {
namespace {

using Effort = SearchOptions::Effort;

constexpr size_t kMostPasses = 20'000;
constexpr double kRoughTolerance = 1e-5;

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

// A start from a sample may lie far along a flat direction, where steps gain only a small part of what is
// left. But if a component is to spare, what is left there is noise.
double tolerance_from_afar(const Ascent& ascent, Effort effort) {
  const Overlap overlap = ascent.overlap();
  const bool matters = effort == Effort::thorough && !overlap.has_spare_component;
  return final_tolerance(ascent, effort) * (matters ? std::max(overlap.firmness, 0.01) : 1);
}

Estimate finish_climb(Ascent& ascent, double tolerance, size_t cost, std::string start, Effort effort) {
  bool converged = climb_in_view(ascent, kMostPasses, tolerance);
  // Where passes are cheap, go on to the last digits.
  const size_t spare_passes = 10'000'000 / (cost + 10 * ascent.mixture().utilities.size());
  if (effort == Effort::thorough && spare_passes >= 10) {
    ascent.use_full_precision();
    const bool is_single = ascent.mixture().components() == 1;
    converged |= climb_in_view(ascent, std::min(spare_passes * (is_single ? 10 : 1), kMostPasses),
                               is_single ? 1e-26 : 1e-13);
  }
  converged &= !ascent.has_met_limit();
  if (std::optional<Mixture> ahead = ascent.anticipated_mixture())
    return {std::move(*ahead), std::nullopt, converged, ascent.steps(), std::move(start)};
  return {ascent.mixture(), ascent.log_likelihood(), converged, ascent.steps(), std::move(start)};
}

// A fresh sample of the same people would let the previous optimum gain about 1 for each utility. Much more
// means that tastes have moved, and then it may no longer lead to the best.
std::optional<Estimate> refit_if_unmoved(Likelihood& data, const Objective& objective,
                                         const Evidence& evidence, const SearchOptions& options) {
  const Start& previous = options.starts.front();
  if (previous.mixture.components() != options.components) return std::nullopt;
  Ascent ascent(data, objective, previous.mixture);
  const double ceiling = ascent.value() + 0.5 * static_cast<double>(previous.mixture.utilities.size());
  const double tolerance = final_tolerance(ascent, options.effort);
  while (ascent.value() <= ceiling && ascent.passes() < kMostPasses && !climb_in_view(ascent, 1, tolerance)) {
  }
  if (ascent.value() > ceiling || ascent.overlap().has_spare_component) {
    return std::nullopt;
  }
  return finish_climb(ascent, tolerance, evidence.census.cost, previous.name, options.effort);
}

// One component has one optimum, so any start will do.
Start single_start(size_t items, const SearchOptions& options) {
  const bool is_given = !options.starts.empty() && options.starts.front().mixture.components() == 1;
  return is_given ? options.starts.front() : Start{Mixture(items, 1), "zero"};
}

Start race_on(const Sample& sample, SearchOptions options) {
  for (Start& start : options.starts) start.mixture = sample.narrow(start.mixture);
  const bool is_rough = !sample.is_whole() || options.effort == Effort::quick;
  const Evidence& part = sample.evidence();
  const double tolerance = tolerance_for(part.panel.items * options.components, part.census.rows, 1e-7);
  Start winner = race_starts(sample, options, is_rough ? kRoughTolerance : tolerance);
  winner.mixture = sample.widen(winner.mixture);
  return winner;
}

// Under a weak prior, a rare item at once fits the few people who saw it, and then holds them in whichever
// component they started in. A few passes under a firm prior let them settle first.
Mixture settle_rare_items(Likelihood& data, const Objective& objective, Mixture start) {
  constexpr double kFirmPrior = 1;
  if (objective.prior >= kFirmPrior) return start;
  Ascent ascent(data, {kFirmPrior, objective.islands, objective.rows}, std::move(start));
  climb_in_view(ascent, 8, kRoughTolerance);
  return ascent.mixture();
}

}  // namespace

StartFinder start_finder(const Evidence& evidence) {
  return [&evidence](const SearchOptions& options, double scale) -> SampledStart {
    if (options.components == 1) return {single_start(evidence.panel.items, options)};
    const Sample sample(evidence, options, scale);
    return {race_on(sample, options), !sample.is_whole(), sample.has_merged_items()};
  };
}

Estimate refine(Likelihood& data, const Objective& objective, size_t cost, Start start, Effort effort) {
  Ascent ascent(data, objective, std::move(start.mixture));
  return finish_climb(ascent, tolerance_from_afar(ascent, effort), cost, std::move(start.name), effort);
}

Estimate maximise_likelihood(const Evidence& evidence, const SearchOptions& options) {
  PanelLikelihood data(evidence.panel);
  return maximise_likelihood(data, evidence, start_finder(evidence), options);
}

Estimate maximise_likelihood(Likelihood& data, const Evidence& evidence, const StartFinder& find_start,
                             const SearchOptions& options) {
  const Objective objective{options.prior, evidence.islands, evidence.census.rows};
  const size_t cost = evidence.census.cost;
  if (options.warm && options.components > 1) {
    if (std::optional<Estimate> estimate = refit_if_unmoved(data, objective, evidence, options))
      return *estimate;
  }
  SearchOptions next = options;
  for (double scale = 1;; scale *= 5) {
    auto [winner, can_grow, has_rare_items] = find_start(next, scale);
    if (has_rare_items) winner.mixture = settle_rare_items(data, objective, std::move(winner.mixture));
    Ascent ascent(data, objective, std::move(winner.mixture));
    if (can_grow && scale < 25 && options.effort == Effort::thorough) {
      // A component to spare may mean that the sample was too small to show a rare one.
      climb_in_view(ascent, kMostPasses, kRoughTolerance);
      if (ascent.overlap().has_spare_component) {
        next.starts = {{ascent.mixture(), std::move(winner.name)}};
        continue;
      }
    }
    return finish_climb(ascent, tolerance_from_afar(ascent, options.effort), cost, std::move(winner.name),
                        options.effort);
  }
}

}  // namespace mmnl
