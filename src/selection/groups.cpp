#include "selection/groups.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/host.h"
#include "base/threads.h"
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
double repeatable_log_likelihood(const Panel& panel, const Parameters& parameters) {
  Statistics statistics;
  PanelLikelihood(panel).evaluate(parameters, Order::diagonal, Precision::single, statistics);
  double measured = 0;
  for (const double diagonal : statistics.diagonal) measured += diagonal / (diagonal + kJuryPrior);
  return statistics.log_likelihood - 1.5 * measured;
}

Parameters fit_one(const Evidence& rows) {
  return maximise_likelihood(rows, {1, kJuryPrior, 0, {}, kQuickEffort}).mixture;
}

Parameters refit(const Evidence& rows, const Parameters& start) {
  constexpr size_t kMostPasses = 40;
  PanelLikelihood data(rows.panel);
  Maximiser maximiser({data, {kJuryPrior, rows.islands}}, rows.counts.rows, start);
  // Near a saddle the first steps gain little.
  maximiser.run(4, 0);
  maximiser.run(kMostPasses, static_cast<double>(start.layout.rows()) / 20);
  return maximiser.point().parameters;
}

struct Scored {
  Parameters parameters;
  double value = -HUGE_VAL;
};

// One more component, by pairs of moves, until one passes `wanted` or a few have not.
Scored grow(const Evidence& jury, const Parameters& parameters, double wanted) {
  constexpr size_t kRounds = 2;
  const size_t components = parameters.components() + 1;
  report_progress(concat("trying ", counted(components, "component")));
  Scored best;
  for (size_t round = 0; round < kRounds && best.value <= wanted; ++round) {
    std::array<Scored, 2> tries;
    parallel_for(tries.size(), [&](size_t lane) {
      Random random = random_stream(components, tries.size() * round + lane);
      Parameters fit =
          refit(jury, (lane == 0 ? split_component : seed_component)(jury.panel, parameters, random));
      const double value = repeatable_log_likelihood(jury.panel, fit);
      tries.at(lane) = {std::move(fit), value};
    });
    for (Scored& own : tries) {
      if (own.value > best.value) best = std::move(own);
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

  Scored best{fit_one(jury)};
  const double one = best.value = repeatable_log_likelihood(panel, best.parameters);
  const auto worthwhile = [&] { return kWorthwhile * (best.value - one); };
  // One number that fails may be a poor optimum, or a step on the way to a better one.
  for (Parameters last = best.parameters;
       last.components() < std::min(most, best.parameters.components() + 2);) {
    const double wanted =
        best.value + worthwhile() * static_cast<double>(last.components() + 1 - best.parameters.components());
    const Scored next = grow(jury, last, wanted);
    last = next.parameters;
    if (next.value > wanted) best = next;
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
