// Mixtures where people see different items, draw, or have their rows fade.

#include <gtest/gtest.h>

#include "support/measures.h"
#include "support/shapes.h"

namespace mmnl::test {
namespace {

void expect_three_tastes(const Summary& summary) {
  const std::vector<double> shares = default_fit(summary).model.mixture.shares;
  ASSERT_EQ(shares.size(), 3);
  EXPECT_NEAR(shares[0], 0.5, 0.06);
  EXPECT_NEAR(shares[2], 0.2, 0.06);
}

TEST(UnevenData, ComponentsKeepTheirLabelsFromRegionToRegion) {
  Random random(1);
  const Mixture along_windows = three_tastes(200, random);
  EXPECT_LT(gap_from_truth(moving_windows(along_windows, 5000, random), along_windows, 0), 2);
  const Mixture across_pools = three_tastes(82, random);
  EXPECT_LT(gap_from_truth(separate_pools(across_pools, 3000, random), across_pools, 0), 2);
}

TEST(UnevenData, DrawsDoNotBlurComponents) {
  Random random(2);
  for (const Draws draws : {Draws::at_random, Draws::between_close_items, Draws::at_a_personal_rate})
    expect_three_tastes(
        numbered_summary(votes_with_draws(three_tastes(12, random, 1.3), 2000, draws, random)));
}

TEST(UnevenData, DecayDoesNotBlurComponentsAtAnyScale) {
  Random random(3);
  for (const auto& [on_one_day, scale] : {std::pair(true, 1.0), {false, 1.0}, {false, 1.9}})
    expect_three_tastes(decayed_votes(three_tastes(8, random, 1.5), 1500, on_one_day, scale, random));
}

// Two camps that never meet in a component, so that each has the utilities of its own rows alone.
TEST(UnevenData, ReportedUtilitiesCountADrawAsHalfAWin) {
  Random random(4);
  const Mixture first = random_mixture(6, 1, random, 3);
  Mixture second = first;
  for (double& utility : second.utilities) utility = -utility;
  const Panel larger = votes_with_draws(first, 60, Draws::at_random, random);
  Panel both = larger;
  const Panel smaller = votes_with_draws(second, 30, Draws::at_random, random);
  for (size_t person = 0; person < smaller.persons(); ++person, ++both.named)
    both.add_person(smaller.words_of(person), 1);
  const auto fit = [](const Panel& panel, size_t components) {
    return fit_model(numbered_summary(panel), {components, Method::likelihood, 0.5, std::nullopt, 0}).model;
  };
  const Model model = fit(both, 2);
  const Mixture alone = fit(larger, 1).mixture;
  for (size_t item = 0; item < 6; ++item)
    EXPECT_NEAR(model.mixture.utility(item, 0), alone.utilities[item], 0.03);
  EXPECT_GT(spread_of(at_decisive_scale(model).mixture), 1.5 * spread_of(model.mixture));
}

}  // namespace
}  // namespace mmnl::test
