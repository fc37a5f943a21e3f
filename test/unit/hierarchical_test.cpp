// Integrals over people's tastes against plain Monte Carlo, and fits against the truth of simulations.

#include <gtest/gtest.h>

#include <numeric>

#include "hierarchical/placement.h"
#include "summary/resolve.h"
#include "summary/sampling.h"
#include "support/answers.h"
#include "support/scoped_host.h"
#include "support/tastes.h"

namespace mmnl::test {
namespace {

Hierarchy random_hierarchy(size_t items, size_t components, double size, Random& random) {
  return {random_mixture(items, components, random), random_spread(items, 2, size, random)};
}

HierarchicalEstimate fit_from(const Panel& panel, const Mixture& start) {
  const Islands islands = find_islands(panel);
  return fit_hierarchy(panel, {start, {}}, Prior(0.01, islands));
}

double root_mean_square(const std::vector<double>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

// 9 items have a full covariance, and 40 a catalogue's.
TEST(Hierarchical, LikelihoodOfEveryFormIsThePlainIntegral) {
  constexpr size_t kPlainDraws = 20'000;
  for (const size_t items : {9, 40}) {
    Random random(items);
    Hierarchy truth = random_hierarchy(items, 2, 0.6, random);
    if (items == 9) truth.spread.own_variances.clear();
    std::vector<Answer> answers;
    for (size_t kind = 0; kind < 2 * Answer::kKinds; ++kind) {
      answers.push_back(random_answer(static_cast<Answer::Kind>(kind % Answer::kKinds), 5, random));
      answers.back().respondent = kind / 2;
    }
    std::vector<long double> likelihoods(Answer::kKinds);
    for (size_t draw = 0; draw < kPlainDraws; ++draw) {
      std::vector<long double> weights;
      for (const double utility : draw_person(truth, random).utilities) weights.push_back(std::exp(utility));
      for (size_t person = 0; person < likelihoods.size(); ++person) {
        likelihoods[person] += std::exp(log_probability_of(answers[2 * person], weights) +
                                        log_probability_of(answers[2 * person + 1], weights));
      }
    }
    const Panel panel = resolve_summary(summarise(answers)).panel;
    ASSERT_EQ(panel.items, 5);
    on_each_instruction_set([&] {
      for (size_t person = 0; person < likelihoods.size(); ++person) {
        std::vector<double> alone(panel.persons());
        alone[person] = 1;
        EXPECT_NEAR(hierarchical_log_likelihood(reweighted(panel, alone), truth.means, truth.spread),
                    std::log(likelihoods[person] / kPlainDraws), 0.08)
            << items;
      }
    });
  }
}

TEST(Hierarchical, RecoversMeansAndSpreads) {
  for (const auto& [items, components] : {std::pair<size_t, size_t>(6, 1), {8, 2}, {50, 1}}) {
    Random random(items);
    Hierarchy truth = random_hierarchy(items, components, 1, random);
    for (double& utility : truth.means.utilities) utility *= static_cast<double>(components);
    const Panel panel = simulate_people(truth, {1500, 12, 4}, random).panel;
    Mixture start = truth.means;
    for (double& utility : start.utilities) utility /= 2;
    const HierarchicalEstimate found = fit_from(panel, start);
    EXPECT_TRUE(found.converged);
    EXPECT_LT(distance(found.hierarchy.means, truth.means).utility_rmse, 0.12) << items;
    EXPECT_NEAR(root_mean_square(centred_spreads(found.hierarchy.spread)) /
                    root_mean_square(centred_spreads(truth.spread)),
                1, 0.1)
        << items;
  }
}

TEST(Hierarchical, FindsNextToNoSpreadWhereNobodyVaries) {
  for (const size_t items : {8, 50}) {
    Random random(items);
    const Panel panel = simulate_panel(random_mixture(items, 1, random), {1000, 12, 4}, random);
    EXPECT_LT(root_mean_square(centred_spreads(fit_from(panel, Mixture(items, 1)).hierarchy.spread)), 0.2)
        << items;
  }
}

TEST(Hierarchical, ThreadsChangeNothing) {
  for (const size_t items : {6, 40}) {
    Random random(items);
    const Hierarchy truth = random_hierarchy(items, 2, 1, random);
    const Panel panel = simulate_people(truth, {200, 8, 3}, random).panel;
    const HierarchicalEstimate alone = fit_from(panel, truth.means);
    const ScopedHost threads(3);
    const HierarchicalEstimate shared = fit_from(panel, truth.means);
    EXPECT_EQ(alone.hierarchy.means, shared.hierarchy.means);
    EXPECT_EQ(alone.hierarchy.spread, shared.hierarchy.spread);
    EXPECT_EQ(alone.log_likelihood, shared.log_likelihood);
  }
}

TEST(Hierarchical, ACancelStopsAThreadedFitAtAnyPoll) {
  static size_t polls_left;
  const ScopedHost threads(3);
  host().check_interrupts = [] {
    if (polls_left-- == 0) throw Cancelled{};
  };
  for (const size_t items : {6, 40}) {
    Random random(items);
    polls_left = SIZE_MAX;
    const Hierarchy truth = random_hierarchy(items, 1, 1, random);
    const Panel panel = simulate_people(truth, {200, 8, 3}, random).panel;
    for (const size_t polls : {0, 10, 250, 450}) {
      polls_left = polls;
      EXPECT_THROW(fit_from(panel, truth.means), Cancelled);
    }
  }
}

}  // namespace
}  // namespace mmnl::test
