#include "predict/recommend.h"

#include <cmath>
#include <limits>

#include "base/host.h"
#include "predict/leaders.h"

namespace mmnl {
namespace {

template <class Score>
std::vector<Ranked> rank_leaders(size_t count, const std::vector<bool>& excluded, const Score& score) {
  Leaders<decltype(score(0))> leaders(count);
  for (Item item = 0; item < excluded.size(); ++item) {
    poll_at(item);
    const auto value = score(item);
    if (leaders.admits(value) && !excluded[item]) leaders.offer(item, value);
  }
  return leaders.take_ranking();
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
  return rank_leaders(count, excluded, [&](Item item) {
    long double sum = 0;
    for (size_t k = 0; k < totals.size(); ++k) sum += membership[k] * (weight(item, k) / totals[k]);
    return sum;
  });
}

}  // namespace

std::vector<Ranked> recommend(const Predictor& predictor, size_t count, Membership membership,
                              const std::vector<bool>& excluded) {
  count = std::min(count, excluded.size());
  const auto score = [&](Item item) { return predictor.score(item, membership); };
  std::vector<Ranked> ranking = rank_leaders(count, excluded, score);
  if (ranking.empty() || score(ranking.back().item) >= std::numeric_limits<double>::min()) return ranking;
  return rank_faint_scores(predictor.model().mixture, count, membership, excluded);
}

}  // namespace mmnl
