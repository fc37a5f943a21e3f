#pragma once

#include "summary/summary.h"
#include "support/simulation.h"

// Simulated data that is not drawn as the model assumes, or not evenly.
namespace mmnl::test {

// Three components of 0.5, 0.3 and 0.2.
Mixture three_tastes(size_t items, Random& random, double spread = 1);

// Sorts the truth's one component. Each item then plays `games` against each of the `reach` next above it.
Panel ladder(Mixture& truth, size_t reach, size_t games, Random& random);

// Each person's pairs come from a window of 40 items, or else from one pool of 20 and two items that all
// pools share.
Panel moving_windows(const Mixture& truth, size_t people, Random& random);
Panel separate_pools(const Mixture& truth, size_t people, Random& random);

// Two fifths of the votes are draws.
enum class Draws { at_random, between_close_items, at_a_personal_rate };
Panel votes_with_draws(const Mixture& truth, size_t people, Draws draws, Random& random);

// Pairs from 60 days, merged day by day with a half-life of 14, times `scale`.
Summary decayed_votes(const Mixture& truth, size_t people, bool on_one_day, double scale, Random& random);

// One population whose noise is normal, and not Gumbel: in full rankings, or cut into five stars.
Panel probit_rankings(size_t items, size_t people, Random& random);
Panel probit_stars(size_t items, size_t people, Random& random);

// One population's pairs, with one side drawn by popularity and one evenly.
Panel long_tail(size_t items, size_t people, Random& random);

// Answers that repeat one another.
Panel doubled(const Panel& panel);
Panel split_into_pairs(const Panel& rankings);
// Each ranking without its last item by number, and each other item's result against that one.
Panel ranking_and_threshold(const Panel& rankings);

// One more respondent, who votes at random.
Panel with_bot(Panel panel, size_t votes, Random& random);

}  // namespace mmnl::test
