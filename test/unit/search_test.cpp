#include "search/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "fit/fit.h"
#include "fit/numbering.h"
#include "kernel/panel_likelihood.h"
#include "optimise/maximiser.h"
#include "summary/accumulator.h"
#include "support/real_data.h"
#include "support/reference_optimiser.h"
#include "support/scoped_host.h"
#include "support/simulation.h"
#include "support/spectral_settings.h"
#include "support/summaries.h"

namespace mmnl::test {
namespace {

constexpr double kSearchPrior = 0.5;

// How far below the reference optimiser's objective, from the truth, a search ends.
double shortfall(const Mixture& truth, const Panel& panel, const SearchOptions& options) {
  const Estimate found = maximise_likelihood(Evidence(panel), options);
  EXPECT_TRUE(found.converged);
  return reference_objective(panel, reference_optimum(panel, truth, kSearchPrior, 1e-8), kSearchPrior) -
         reference_objective(panel, found.mixture, kSearchPrior);
}

TEST(Search, ReachesTheKnownOptimaOfRealData) {
  for (const auto& [data, components, best] : kKnownOptima) {
    const std::optional<Summary> summary = load_real_data(data);
    if (!summary) GTEST_SKIP() << data << " is not in ../shared/data";
    // The known optima count a draw as half a win throughout, as the search alone does.
    EXPECT_NEAR(*maximise_likelihood(Evidence(summary->panel), {components, 1e-4}).log_likelihood, best, 0.5)
        << data << " with " << components;
    EXPECT_TRUE(fit_model(*summary, {components, Method::likelihood, 1e-4, std::nullopt, 0}).remarks.empty())
        << data << " with " << components;
  }
}

TEST(Search, EndsWhereAPlainOptimiserDoesFromTheTruth) {
  Random random(1);
  for (const Design& design : {Design{1500, 15, 2}, Design{1000, 8, 4, Form::choice}, Design{1500, 1, 8}}) {
    const Mixture truth = random_mixture(15, 5, random);
    EXPECT_LT(shortfall(truth, simulate_panel(truth, design, random), {5, kSearchPrior}), 1e-4);
  }
}

TEST(Search, FindsAComponentTooSmallForTheFirstSample) {
  Random random(2);
  Mixture truth = random_mixture(12, 3, random);
  truth.shares = {0.6, 0.397, 0.003};
  EXPECT_LT(shortfall(truth, simulate_panel(truth, {20'000, 15, 2}, random), {3, kSearchPrior}), 0.01);
}

// With components this alike, steps gain a hundredth of what is left along the shares.
TEST(Search, FollowsAFlatRidgeToTheTop) {
  Random random = random_stream(8, 0);
  const Mixture truth = paper_mixture(30, random);
  EXPECT_LT(shortfall(truth, simulate_panel(truth, {100'000, 30, 2}, random), {2, kSearchPrior}), 0.1);
}

TEST(Search, SeparatesExactlyOppositeComponents) {
  Random random(3);
  Mixture truth = random_mixture(10, 1, random).select({0, 0});
  for (size_t item = 0; item < truth.items(); ++item) truth.utility(item, 1) *= -1;
  EXPECT_LT(shortfall(truth, simulate_panel(truth, {1000, 6, 2}, random), {2, kSearchPrior}), 1e-4);
}

TEST(Search, LeavesAWarmStartThatNoLongerFits) {
  Random random(4);
  const Mixture truth = random_mixture(20, 4, random);
  const Panel panel = simulate_panel(truth, {2000, 15, 2}, random);
  const Mixture stuck = reference_optimum(panel, truth.select({0, 0, 2, 3}), kSearchPrior);
  for (const Mixture& stale :
       {stuck, random_mixture(20, 4, random), truth.select({0, 1}), random_mixture(20, 7, random)}) {
    SearchOptions options{4, kSearchPrior, 0, {{stale, "previous"}}};
    options.warm = true;
    EXPECT_LT(shortfall(truth, panel, options), 1e-4);
  }
}

// The optimum of one sample gains about 1 for each parameter on another.
TEST(Search, ContinuesAWarmStartOnAFreshSampleOfTheSamePopulation) {
  static bool has_raced;
  const ScopedHost scope;
  host().show_progress = [](std::string_view phase) { has_raced |= phase.starts_with("racing"); };
  Random random(9);
  const Mixture truth = random_mixture(30, 3, random);
  const auto fresh = [&] { return simulate_panel(truth, {3000, 15, 2}, random); };
  SearchOptions options{3, kSearchPrior};
  options.starts = {{maximise_likelihood(Evidence(fresh()), options).mixture, "previous"}};
  options.warm = true;
  ASSERT_TRUE(std::exchange(has_raced, false));
  EXPECT_LT(shortfall(truth, fresh(), options), 1e-3);
  EXPECT_FALSE(has_raced);
}

TEST(Maximiser, TakesNoStepPastItsPasses) {
  Random random(10);
  const Panel panel = simulate_panel(random_mixture(30, 3, random), {300, 10, 2}, random);
  const Evidence evidence(panel);
  PanelLikelihood data(panel);
  for (const size_t passes : {1, 3, 7}) {
    Maximiser maximiser({data, Prior(kSearchPrior, evidence.islands)}, evidence.counts.rows,
                        random_mixture(30, 3, random));
    EXPECT_FALSE(maximiser.run(passes, 0));
    EXPECT_LE(maximiser.steps(), passes);
  }
}

// Small data from more components than are fitted has many optima, as real data does.
TEST(Search, DoesAsWellAsManyPlainStarts) {
  Random random(11);
  for (const Design& design : {Design{100, 20, 2}, Design{150, 1, 6}, Design{100, 8, 4, Form::choice}}) {
    const Panel panel = simulate_panel(random_mixture(10, 7, random), design, random);
    Mixture best = random_mixture(10, 3, random);
    for (int start = 0; start < 15; ++start) {
      const Mixture found = reference_optimum(panel, random_mixture(10, 3, random), kSearchPrior, 1e-6);
      if (reference_objective(panel, found, kSearchPrior) > reference_objective(panel, best, kSearchPrior))
        best = found;
    }
    EXPECT_LT(shortfall(best, panel, {3, kSearchPrior}), 0.5);
  }
}

// Too few answers for so many components leave many optima, and a close choice of their number.
TEST(Search, DoesNotDependOnHowItemsAreSpelled) {
  Random random(8);
  for (const Design& design : {Design{40, 20, 2}, Design{150, 1, 6}, Design{60, 6, 4, Form::choice}}) {
    Summary summary = numbered_summary(simulate_panel(random_mixture(15, 4, random), design, random));
    if (design.rows_each == 1) summary.panel.named = 0;
    for (size_t person = 0; person < summary.panel.named; ++person)
      summary.respondents.push_back(concat(person));
    const auto fit_renamed = [&](size_t components) {
      summary.items = {};
      for (size_t item = 0; item < summary.panel.items; ++item) summary.items.push_back(concat(random()));
      Accumulator rows;
      rows.merge(summary, 1);
      return *fit_model(rows.finish(), {components, Method::likelihood, 0.2, {}, 0})
                  .model.report->log_likelihood;
    };
    for (const size_t components : {0, 8}) {
      const double first = fit_renamed(components);
      for (int renaming = 0; renaming < 3; ++renaming) EXPECT_NEAR(fit_renamed(components), first, 1e-4);
    }
  }
}

TEST(Search, SaysWhenTheOptimumIsOutOfRange) {
  Panel chain;
  chain.items = 2000;
  for (Item item = 1; item < chain.items; ++item) {
    chain.add_person(std::vector<Word>{Row::kPairHeader, item - 1, item}, 1);
  }
  EXPECT_TRUE(maximise_likelihood(Evidence(chain), {1, 1e-2}).converged);
  EXPECT_FALSE(maximise_likelihood(Evidence(chain), {1, 1e-12}).converged);
}

// The same components, a little moved.
Mixture drifted(Mixture mixture, Random& random) {
  for (double& utility : mixture.utilities) utility += draw_uniform(random) - 0.5;
  return mixture;
}

TEST(Numbering, UndoesAnyShuffle) {
  Random random(5);
  for (size_t components = 1; components <= 12; ++components) {
    const Mixture previous = random_mixture(30, components, random);
    const Mixture today = drifted(previous, random);
    std::vector<size_t> order(components);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    EXPECT_EQ(keep_numbers(today.select(order), previous).utilities, today.utilities);
  }
}

TEST(Numbering, IsTheClosestOfAllPermutations) {
  Random random(6);
  const auto gap = [](const Mixture& a, const Mixture& b) {
    return std::transform_reduce(a.utilities.begin(), a.utilities.end(), b.utilities.begin(), 0.0,
                                 std::plus<>(), [](double x, double y) { return (x - y) * (x - y); });
  };
  for (int trial = 0; trial < 30; ++trial) {
    const Mixture previous = random_mixture(4, 5, random);
    const Mixture found = random_mixture(4, 5, random);
    std::vector<size_t> order{0, 1, 2, 3, 4};
    double closest = gap(found, previous);
    while (std::next_permutation(order.begin(), order.end()))
      closest = std::min(closest, gap(found.select(order), previous));
    EXPECT_NEAR(gap(keep_numbers(found, previous), previous), closest, 1e-12);
  }
}

TEST(Numbering, SurvivesComponentsComingAndGoing) {
  Random random(7);
  const Mixture all = random_mixture(30, 5, random);
  const Mixture today = drifted(all, random);
  const auto renumbered = [&](const std::vector<size_t>& found, const std::vector<size_t>& before) {
    return keep_numbers(today.select(found), all.select(before)).utilities;
  };
  EXPECT_EQ(renumbered({4, 2, 3, 0, 1}, {0, 1, 2}), today.select({0, 1, 2, 4, 3}).utilities);
  EXPECT_EQ(renumbered({3, 2, 0}, {0, 1, 2, 3}), today.select({0, 3, 2}).utilities);
  EXPECT_EQ(renumbered({2, 4, 0}, {0, 1, 2}), today.select({0, 4, 2}).utilities);
  EXPECT_EQ(moved_numbers(today.select({0, 4, 2}), all), (std::vector{std::pair<size_t, size_t>(4, 1)}));
  EXPECT_TRUE(moved_numbers(today.select({0, 1, 2}), all).empty());
}

}  // namespace
}  // namespace mmnl::test
