#include <gtest/gtest.h>

#include "base/host.h"
#include "fit/comparison.h"
#include "selection/agreement.h"
#include "selection/echoes.h"
#include "selection/folds.h"
#include "support/measures.h"
#include "support/shapes.h"
#include "support/simulation.h"
#include "support/summaries.h"
#include "support/tastes.h"

namespace mmnl::test {
namespace {

// Person p is known by their one row, in which item p beats item 0.
Panel telltale_panel(size_t named, const std::vector<double>& counts) {
  Panel panel;
  panel.named = named;
  panel.items = named + counts.size() + 1;
  for (Item person = 0; person + 1 < panel.items; ++person) {
    panel.add_person({{Row::kPairHeader, person + 1, 0}}, person < named ? 1 : counts[person - named]);
  }
  return panel;
}

TEST(Folds, HoldEveryoneOutOnceAndTrainOnTheRest) {
  const Panel panel = telltale_panel(10, {1, 7, 0.25, 3.5, 5000, 1e12, 1e30});
  Random random(1);
  std::vector<double> held_out(panel.persons());
  for (const Fold& fold : deal_folds(panel, 5, random)) {
    std::vector<double> total = fold.held_out;
    for (size_t person = 0; person < fold.training.persons(); ++person) {
      total[fold.training.words_of(person)[1] - 1] += fold.training.weights[person];
    }
    EXPECT_EQ(fold.training.named, 8);
    for (size_t person = 0; person < panel.persons(); ++person) {
      EXPECT_DOUBLE_EQ(total[person], panel.weights[person]);
      held_out[person] += fold.held_out[person];
    }
  }
  for (size_t person = 0; person < panel.persons(); ++person)
    EXPECT_DOUBLE_EQ(held_out[person], panel.weights[person]);
}

TEST(Folds, ThinCountsBinomially) {
  Random random(2);
  for (const double count : {20.0, 3000.0, 1e18}) {
    const Panel panel = telltale_panel(0, std::vector<double>(2000, count));
    for (const Fold& fold : deal_folds(panel, 4, random)) {
      double sum = 0;
      double squares = 0;
      for (const double held_out : fold.held_out) {
        const double excess = (held_out - count / 4) / std::sqrt(count * 3 / 16);
        sum += excess;
        squares += excess * excess;
      }
      EXPECT_NEAR(sum / 2000, 0, 0.1);
      EXPECT_NEAR(squares / 2000, 1, 0.15);
    }
  }
}

// Of the 15 pairs of six people, 2 are together in both groupings, 6 in the first and 3 in the second.
TEST(Stability, IsTheAdjustedRandIndex) {
  const Panel panel = telltale_panel(6, {});
  const std::vector<double> first{1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0};
  const std::vector<double> second{1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1};
  const double chance = 6.0 * 3 / 15;
  EXPECT_NEAR(adjusted_rand_index(panel, first, second), (2 - chance) / ((6.0 + 3) / 2 - chance), 1e-12);
  EXPECT_DOUBLE_EQ(adjusted_rand_index(panel, second, second), 1);
}

TEST(ChoosingComponents, OnePopulationIsOneWhateverItsNoise) {
  Random random(1);
  for (const Panel& panel : {probit_rankings(8, 3000, random), long_tail(2000, 1000, random)})
    EXPECT_EQ(default_fit(numbered_summary(panel)).model.mixture.components(), 1);
}

TEST(ChoosingComponents, TellsPersonalVariationFromGroups) {
  for (const size_t groups : {1, 3}) {
    Random random(groups);
    const Hierarchy truth{random_mixture(20, groups, random),
                          random_spread(20, 2, groups == 1 ? 1 : 0.5, random)};
    const Fit fit = default_fit(numbered_summary(simulate_people(truth, {2000, 15, 2}, random).panel));
    EXPECT_EQ(fit.model.mixture.components(), groups);
    if (groups == 1) {
      EXPECT_TRUE(mentions(fit, "differ by degree"));
    }
  }
}

TEST(ChoosingComponents, NamesRowsThatEchoEachOther) {
  Random random(1);
  const Mixture truth = random_mixture(5, 1, random, 0.7);
  const Panel pairs = simulate_panel(truth, {500, 6, 2}, random);
  const Panel rankings = simulate_panel(truth, {500, 1, 5}, random);
  EXPECT_EQ(find_echo(pairs), Echo::none);
  EXPECT_EQ(find_echo(rankings), Echo::none);
  EXPECT_TRUE(mentions(default_fit(numbered_summary(doubled(pairs))), "more than once"));
  for (const Panel& split : {split_into_pairs(rankings), ranking_and_threshold(rankings)})
    EXPECT_TRUE(mentions(default_fit(numbered_summary(split)), "contradict"));
}

TEST(ChoosingComponents, ABotHidesNoGroupAndIsNamed) {
  Random random(1);
  const Panel people = simulate_panel(three_tastes(20, random), {2000, 10, 2}, random);
  const Fit fit = default_fit(numbered_summary(with_bot(people, 30'000, random)));
  EXPECT_EQ(fit.model.mixture.components(), 4);
  EXPECT_TRUE(mentions(fit, "is like no group"));
}

Summary summary_of_blocs(size_t components, const Design& design) {
  Random random(components);
  return numbered_summary(simulate_panel(random_mixture(12, components, random, 1.5), design, random));
}

TEST(ChoosingComponents, FindsTheTrueNumberAndFitsAsIfToldIt) {
  for (const size_t components : {1, 2, 4}) {
    const Summary summary = summary_of_blocs(components, {400, 10, 2});
    FitOptions options;
    const Fit chosen = fit_model(summary, options);
    ASSERT_EQ(chosen.remarks.size(), 1);
    EXPECT_EQ(chosen.remarks[0].message,
              concat("chose ", counted(components, "component"), " from the data"));
    options.components = components;
    EXPECT_EQ(chosen.model, fit_model(summary, options).model);
  }
}

TEST(ChoosingComponents, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Summary summary = summary_of_blocs(2, {200, 10, 2});
  FitOptions options;
  options.components = 3;
  const Comparison alone = compare_components(summary, options);
  host().max_threads = [] { return size_t{3}; };
  const Comparison together = compare_components(summary, options);
  host() = Host{};
  for (size_t index = 0; index < 3; ++index) {
    EXPECT_EQ(alone.candidates[index].held_out_log_likelihood,
              together.candidates[index].held_out_log_likelihood);
    EXPECT_EQ(alone.candidates[index].model, together.candidates[index].model);
  }
}

TEST(ChoosingComponents, TooLittleMemoryIsAnErrorAndNeverAnotherModel) {
  const Summary summary = summary_of_blocs(3, {400, 10, 2});
  const Model wanted = fit_model(summary, {}).model;
  static size_t limit;
  host().max_memory = [] { return limit; };
  for (limit = 1000;; limit *= 2) {
    try {
      EXPECT_EQ(fit_model(summary, {}).model, wanted) << limit;
      break;
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::memory);
    }
  }
  host() = Host{};
  EXPECT_GT(limit, 1000);
}

}  // namespace
}  // namespace mmnl::test
