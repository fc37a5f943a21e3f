#include "search/search.h"

#include <algorithm>

#include "kernel/panel_likelihood.h"
#include "search/race.h"
#include "search/sample.h"

namespace mmnl {
namespace {

// A fresh sample of the same people would let the previous optimum gain about 1 for each utility. Much more
// means that tastes have moved, and then it may no longer lead to the best.
std::optional<Estimate> refit_if_unmoved(Likelihood& data, const Objective& objective,
                                         const Evidence& evidence, const SearchOptions& options) {
  const Start& previous = options.starts.front();
  if (previous.mixture.components() != options.components) return std::nullopt;
  Ascent ascent(data, objective, previous.mixture);
  ascent.trust_start();
  const double ceiling = ascent.value() + 0.5 * static_cast<double>(previous.mixture.utilities.size());
  const double tolerance = final_tolerance(ascent, options.effort);
  while (ascent.value() <= ceiling && ascent.passes() < kMostPasses && !climb_in_view(ascent, 1, tolerance)) {
  }
  if (ascent.value() > ceiling || ascent.overlap().has_spare_component) return std::nullopt;
  return finish_climb(ascent, tolerance, evidence.counts.cost, previous.name, options.effort);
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
  const double tolerance = tolerance_for(part.panel.items * options.components, part.counts.rows, 1e-7);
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

// Whether a component lost half its share on the way from a sample to all the rows, as one does that grew
// from the sample's noise.
bool has_withered(const std::vector<double>& before, const std::vector<double>& after) {
  return !std::equal(before.begin(), before.end(), after.begin(),
                     [](double was, double is) { return is > was / 2; });
}

}  // namespace

StartFinder start_finder(const Evidence& evidence) {
  return [&evidence](const SearchOptions& options, double scale) -> SampledStart {
    if (options.components == 1) return {single_start(evidence.panel.items, options)};
    const Sample sample(evidence, options, scale);
    return {race_on(sample, options), !sample.is_whole(), sample.has_merged_items()};
  };
}

Estimate maximise_likelihood(const Evidence& evidence, const SearchOptions& options) {
  PanelLikelihood data(evidence.panel);
  return maximise_likelihood(data, evidence, start_finder(evidence), options);
}

Estimate maximise_likelihood(Likelihood& data, const Evidence& evidence, const StartFinder& find_start,
                             const SearchOptions& options) {
  const Objective objective{options.prior, evidence.islands, evidence.counts.rows};
  if (options.warm && options.components > 1) {
    if (std::optional<Estimate> estimate = refit_if_unmoved(data, objective, evidence, options))
      return *estimate;
  }
  SearchOptions next = options;
  for (double scale = 1;; scale *= 5) {
    auto [winner, can_grow, has_rare_items] = find_start(next, scale);
    const std::vector<double> sampled_shares = winner.mixture.shares;
    if (has_rare_items) winner.mixture = settle_rare_items(data, objective, std::move(winner.mixture));
    Ascent ascent(data, objective, std::move(winner.mixture));
    if (can_grow && scale < 25 && options.effort == Effort::thorough) {
      climb_in_view(ascent, kMostPasses, kRoughTolerance);
      // Either may mean that the sample was too small to show a rare component.
      if (ascent.overlap().has_spare_component ||
          (scale == 1 && has_withered(sampled_shares, ascent.mixture().shares))) {
        next.starts = {{ascent.mixture(), std::move(winner.name)}};
        next.seeks_rare_component = true;
        continue;
      }
    }
    return finish_from_afar(ascent, evidence.counts.cost, std::move(winner.name), options.effort);
  }
}

}  // namespace mmnl
