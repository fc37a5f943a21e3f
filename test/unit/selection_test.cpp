#include <gtest/gtest.h>

#include "base/host.h"
#include "fit/components.h"
#include "selection/cross_validation.h"
#include "support/simulation.h"
#include "support/summaries.h"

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

// A fitter that learns each training person by heart can gain nothing on the others, unless they leak.
TEST(CrossValidation, ShowsNoFoldItsHeldOutPeople) {
  const Panel panel = telltale_panel(40, {});
  const Evidence evidence(panel);
  const auto memorise = [](const Evidence& training, size_t /*components*/, const Mixture* neighbour) {
    Mixture mixture = neighbour != nullptr ? *neighbour : Mixture(training.panel.items, 1);
    for (const Row row : Rows(training.panel.words)) mixture.utility(row.items()[0], 0) += 5;
    return mixture;
  };
  CrossValidation validation(evidence, memorise, 0);
  for (int round = 0; round < 3; ++round) EXPECT_NEAR(validation.try_next(), 40 * std::log(0.5), 1e-9);
  EXPECT_EQ(validation.best(), 1);
  EXPECT_TRUE(validation.has_peaked());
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
