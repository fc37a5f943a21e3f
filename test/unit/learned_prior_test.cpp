#include <gtest/gtest.h>

#include "optimise/prior.h"
#include "support/measures.h"
#include "support/shapes.h"

namespace mmnl::test {
namespace {

TEST(LearnedPrior, HasTheGradientOfItsDensity) {
  Random random(1);
  const Panel panel = moving_windows(three_tastes(300, random), 600, random);
  const Evidence evidence(panel);
  Prior prior(1, Hyperparameters{2, 3, 0.7, 0.4, 0.1}, evidence);
  Parameters here = three_tastes(300, random, 3);
  prior.adapt_to(here);
  const Parameters step = three_tastes(300, random);
  Buffer<double> gradient(here.values.size(), 0.0);
  Buffer<double> unused = gradient;
  prior.add_gradient(here, gradient);
  double derivative = 0;
  for (size_t cell = 0; cell < 900; ++cell) derivative += gradient[cell] * step.values[cell];
  const auto density_at = [&](double length) {
    Parameters there = here;
    for (size_t cell = 0; cell < 900; ++cell) there.values[cell] += length * step.values[cell];
    return prior.add_gradient(there, unused);
  };
  EXPECT_NEAR((density_at(1) - density_at(-1)) / 2, derivative, 1e-8);
}

TEST(LearnedPrior, FindsTheSpreadOfRandomPairs) {
  Random random(2);
  for (const double spread : {0.3, 1.0, 10.0}) {
    const Mixture truth = random_mixture(150, 1, random, spread);
    const Summary summary = numbered_summary(simulate_panel(truth, {3000, 10, 2}, random));
    const Model model = default_fit(summary, 1).model;
    EXPECT_NEAR(spread_of(model.mixture) / spread_of(truth), 1, 0.15) << spread;
    EXPECT_NEAR(spread_of(truth) * std::sqrt(model.report->prior), 1, 0.15) << spread;
    EXPECT_EQ(model.report->learned->neighbours, 0);
  }
}

TEST(LearnedPrior, KeepsTheSpreadOfALadder) {
  Random random(3);
  Mixture truth = random_mixture(200, 1, random, 2);
  const Summary summary = numbered_summary(ladder(truth, 15, 10, random));
  const Model model = default_fit(summary, 1).model;
  EXPECT_NEAR(spread_of(model.mixture) / spread_of(truth), 1, 0.15);
  EXPECT_GT(coverage_of(model, summary, truth), 0.85);
}

TEST(LearnedPrior, LeavesTheEndsOfALadderWhereTheyAre) {
  Random random(7);
  Mixture truth = random_mixture(400, 1, random, 2);
  const Summary summary = numbered_summary(ladder(truth, 40, 4, random));
  const Model model = default_fit(summary, 1).model;
  const Intervals intervals = find_intervals(model, summary, 0.99);
  for (const size_t item : {0, 1, 398, 399}) {
    EXPECT_GT(truth.utilities[item], intervals.utilities[item].low) << item;
    EXPECT_LT(truth.utilities[item], intervals.utilities[item].high) << item;
  }
}

TEST(LearnedPrior, FindsWhatComponentsShare) {
  Random random(4);
  const Mixture shared = random_mixture(200, 1, random, 2);
  Mixture truth = three_tastes(200, random, 0.7);
  for (size_t cell = 0; cell < truth.utilities.size(); ++cell)
    truth.utilities[cell] += shared.utilities[cell / 3];
  const Summary summary = numbered_summary(simulate_panel(truth, {1500, 10, 4}, random));
  const Hyperparameters learned = *default_fit(summary, 3).model.report->learned;
  EXPECT_NEAR(1 / std::sqrt(learned.deviation_precision), 0.7, 0.1);
  EXPECT_NEAR(1 / std::sqrt(learned.precision), 2, 0.3);
}

TEST(LearnedPrior, PlacesRareItemsByTheirPopularity) {
  Random random(5);
  Mixture truth = random_mixture(600, 1, random, 0.3);
  Design design{1500, 10, 2};
  for (double& utility : truth.utilities) {
    design.exposure.push_back(std::exp(4 * draw_uniform(random)));
    utility += 0.5 * std::log(design.exposure.back());
  }
  EXPECT_NEAR(default_fit(numbered_summary(simulate_panel(truth, design, random)), 1)
                  .model.report->learned->popularity,
              0.5, 0.1);
}

TEST(LearnedPrior, FindsThatOnlyTheMostPopularAreBetter) {
  Random random(8);
  Mixture truth = random_mixture(600, 1, random, 0.3);
  Design design{3000, 10, 2};
  for (double& utility : truth.utilities) {
    const double log_exposure = 4 * draw_uniform(random) - 2;
    design.exposure.push_back(std::exp(log_exposure));
    utility += 0.3 * std::pow(std::max(0.0, log_exposure), 2);
  }
  const Hyperparameters learned =
      *default_fit(numbered_summary(simulate_panel(truth, design, random)), 1).model.report->learned;
  EXPECT_NEAR(learned.popularity, 0, 0.05);
  EXPECT_NEAR(learned.curvature, 0.3, 0.08);
}

TEST(LearnedPrior, IsTheFixedOneAmongFewItems) {
  Random random(6);
  const Summary summary = numbered_summary(simulate_panel(random_mixture(7, 1, random), {20, 5, 2}, random));
  EXPECT_EQ(default_fit(summary, 1).model,
            fit_model(summary, {1, Method::likelihood, 0.2, std::nullopt, 0}).model);
}

}  // namespace
}  // namespace mmnl::test
