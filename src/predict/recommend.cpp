#include "predict/recommend.h"

#include <cmath>
#include <limits>

#include "base/host.h"
#include "predict/leaders.h"
#include "tastes/tastes.h"

namespace mmnl {
namespace {

// ceiling(item) is no less than score(item), and cheaper.
template <class Score, class Ceiling>
std::vector<Ranked> rank_leaders(size_t count, const std::vector<bool>& excluded, const Score& score,
                                 const Ceiling& ceiling) {
  Leaders<decltype(score(0))> leaders(count);
  const size_t items = excluded.size();
  for (Item item = 0; item < items; ++item) {
    poll_at(item);
    if (leaders.admits(ceiling(item)) && !excluded[item]) leaders.offer(item, score(item));
  }
  return leaders.take_ranking();
}

// A membership that is at most this multiple of each share gives at most this multiple of the population's
// score.
double greatest_lift(Membership membership, Membership population) {
  constexpr double kRoundingRoom = 1 + 1e-9;
  double lift = 0;
  for (size_t k = 0; k < membership.size(); ++k) {
    if (membership[k] > 0) lift = std::max(lift, membership[k] / population[k]);
  }
  return kRoundingRoom * lift;
}

// Scores that vanish in a double still have an order, which a long double holds.
std::vector<Ranked> rank_faint_scores(const Mixture& mixture, size_t count, Membership membership,
                                      const std::vector<bool>& excluded) {
  const auto weight = [&](Item item, size_t k) {
    return std::exp(static_cast<long double>(mixture.utility(item, k)));
  };
  std::vector<long double> totals(mixture.components());
  for (Item item = 0; item < excluded.size(); ++item) {
    poll_at(item);
    for (size_t k = 0; k < totals.size(); ++k) totals[k] += weight(item, k);
  }
  const auto score = [&](Item item) {
    long double sum = 0;
    for (size_t k = 0; k < totals.size(); ++k) sum += membership[k] * (weight(item, k) / totals[k]);
    return sum;
  };
  return rank_leaders(count, excluded, score, [](Item /*item*/) { return 1; });
}

}  // namespace

std::vector<Ranked> recommend(const Predictor& predictor, size_t count, const Person& person,
                              const std::vector<bool>& excluded) {
  count = std::min(count, excluded.size());
  const auto score = [&](Item item) { return predictor.score(item, person); };
  if (!person.personal.empty()) {
    const std::vector<float> ceilings = predictor.tastes()->ceilings(person);
    return rank_leaders(count, excluded, score, [&](Item item) { return ceilings[item]; });
  }
  const Membership membership = person.membership;
  constexpr double kFaintest = std::numeric_limits<double>::min();
  const double lift = greatest_lift(membership, predictor.population());
  const auto ceiling = [&](Item item) { return lift * (predictor.population_score(item) + kFaintest); };
  std::vector<Ranked> ranking = rank_leaders(count, excluded, score, ceiling);
  if (ranking.empty() || score(ranking.back().item) >= kFaintest) return ranking;
  return rank_faint_scores(predictor.model().mixture, count, membership, excluded);
}

}  // namespace mmnl
