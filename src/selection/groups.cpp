#include "selection/groups.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/host.h"
#include "kernel/panel_likelihood.h"
#include "optimise/maximiser.h"
#include "search/moves.h"
#include "search/search.h"
#include "selection/jury.h"
#include "selection/variation.h"
#include "summary/layers.h"
#include "summary/sampling.h"

namespace mmnl {
namespace {

// Moderate, so that rare items cannot chase their few people.
constexpr double kJuryPrior = 0.5;
// Real tastes are never exactly a mixture, so with enough people every further component is significant. Each
// must add this part of what all have gained over one.
constexpr double kWorthwhile = 0.01;

// A fit's log-likelihood less 3/2 for each parameter that the data rather than the prior decides: AIC3, which
// Andrews and Currim (2003) found best at counting the segments of a logit. A component that only fits noise
// gains about 1 for each.
double repeatable_log_likelihood(const Statistics& statistics) {
  double measured = 0;
  for (const double diagonal : statistics.diagonal) measured += diagonal / (diagonal + kJuryPrior);
  return statistics.log_likelihood - 1.5 * measured;
}

double repeatable_log_likelihood(const Panel& panel, const Parameters& parameters) {
  Statistics statistics;
  PanelLikelihood(panel).evaluate(parameters, Order::diagonal, Precision::single, statistics);
  return repeatable_log_likelihood(statistics);
}

Parameters fit_one(const Evidence& rows) {
  return maximise_likelihood(rows, {1, kJuryPrior, 0, {}, kQuickEffort}).mixture;
}

void refit_each(PanelLikelihood& data, const Evidence& rows, std::span<Parameters> starts) {
  constexpr size_t kMostPasses = 45;
  std::vector<Maximiser> maximisers;
  maximisers.reserve(starts.size());
  for (const Parameters& start : starts)
    maximisers.emplace_back(Objective(data, {kJuryPrior, rows.islands}), rows.counts.rows, start);
  // Near a saddle the first steps gain little.
  Maximiser::run_together(data, maximisers, 0, [](const Maximiser& own) { return own.passes() > 4; });
  Maximiser::run_together(data, maximisers, static_cast<double>(starts[0].layout.rows()) / 20,
                          [](const Maximiser& own) { return own.passes() >= kMostPasses; });
  for (size_t index = 0; index < starts.size(); ++index) starts[index] = maximisers[index].point().parameters;
}

Parameters refit(const Evidence& rows, Parameters start) {
  PanelLikelihood data(rows.panel);
  refit_each(data, rows, {&start, 1});
  return start;
}

struct Scored {
  Parameters parameters;
  double value = -HUGE_VAL;
};

// One more component, by pairs of moves, until one passes `wanted` or a few have not.
Scored grow(PanelLikelihood& data, const Evidence& jury, const Parameters& parameters, double wanted) {
  constexpr size_t kRounds = 2;
  const size_t components = parameters.components() + 1;
  report_progress(concat("trying ", counted(components, "component")));
  const Moves moves(data, parameters);
  Scored best;
  for (size_t round = 0; round < kRounds && best.value <= wanted; ++round) {
    std::array<Random, 2> random{random_stream(components, 2 * round),
                                 random_stream(components, 2 * round + 1)};
    std::array<Parameters, 2> tries{moves.split(random[0]), moves.seed(random[1])};
    refit_each(data, jury, tries);
    std::array<Statistics, 2> found;
    data.evaluate_together({{{tries.data(), found.data()}, {&tries[1], &found[1]}}}, Order::diagonal);
    for (size_t index = 0; index < tries.size(); ++index) {
      const double value = repeatable_log_likelihood(found.at(index));
      if (value > best.value) best = {std::move(tries.at(index)), value};
    }
  }
  return best;
}

// Whether a person's own fit explains their answers far better than any of the jury's components does.
bool is_loner(const Panel& whole, size_t person, std::span<const Item> numbers, const Parameters& mixture) {
  constexpr double kNatsPerAnswer = 0.05;
  std::vector<double> weights(whole.persons());
  weights[person] = 1;
  Panel alone = without_draws(reweighted(whole, weights, numbers));
  alone.traits = 0;
  const Evidence own(alone);
  if (own.counts.persons == 0) return false;
  return repeatable_log_likelihood(alone, fit_one(own)) - log_likelihood(alone, mixture) >
         kNatsPerAnswer * own.counts.rows;
}

}  // namespace

Groups find_groups(const Evidence& evidence, size_t most) {
  const auto [panel, numbers] = draw_jury(evidence);
  const Evidence jury(panel);
  most = std::min(most, panel.persons());
  if (most <= 1 || panel.items + panel.features < 2) return {};

  PanelLikelihood data(panel);
  Scored best{fit_one(jury)};
  const double one = best.value = repeatable_log_likelihood(panel, best.parameters);
  constexpr double kRounding = 1e-6;
  const auto worthwhile = [&] {
    return kWorthwhile * (best.value - one) + kRounding * (jury.counts.rows - one);
  };
  while (best.parameters.components() < most) {
    const double wanted = best.value + worthwhile();
    Scored next = grow(data, jury, best.parameters, wanted);
    if (next.value <= wanted) {
      // A number that fails may be a poor optimum, or a step on the way to a better one.
      if (next.parameters.components() == most) break;
      const Scored further = grow(data, jury, next.parameters, wanted + worthwhile());
      if (further.value <= wanted) break;
      next.parameters =
          refit(jury, drop_component(further.parameters, Moves(data, further.parameters).least_useful()));
      next.value = repeatable_log_likelihood(panel, next.parameters);
      if (next.value <= wanted && further.value <= wanted + worthwhile()) break;
      if (next.value <= wanted) next = further;
    }
    best = std::move(next);
  }
  const size_t count = groups_among(panel, best.parameters, refit);
  Groups groups{count, count < best.parameters.components()};
  for (const Prolific& prolific : find_prolific(evidence.panel)) {
    if (is_loner(evidence.panel, prolific.person, numbers, best.parameters))
      groups.loners.push_back(prolific.person);
  }
  return groups;
}

}  // namespace mmnl
