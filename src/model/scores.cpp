#include "model/scores.h"

#include <cmath>

#include "base/buffer.h"
#include "base/sort.h"

namespace mmnl {

std::vector<double> scores_of(const Mixture& mixture) {
  const size_t components = mixture.components();
  const size_t items = mixture.items();
  std::vector<double> scores(mixture.utilities.size());
  for (size_t k = 0; k < components && items > 0; ++k) {
    double best = mixture.utility(0, k);
    for (size_t item = 0; item < items; ++item) best = std::max(best, mixture.utility(item, k));
    double total = 0;
    for (size_t item = 0; item < items; ++item) {
      poll_at(item);
      total += scores[item * components + k] = std::exp(mixture.utility(item, k) - best);
    }
    for (size_t item = 0; item < items; ++item) scores[item * components + k] /= total;
  }
  return scores;
}

std::vector<Ranked> ranking_of(const Mixture& mixture, size_t component) {
  Buffer<Keyed> order(mixture.items());
  for (Item item = 0; item < order.size(); ++item)
    order[item] = {falling_key(mixture.utility(item, component)), item};
  sort_keyed(order, std::less<>());
  std::vector<Ranked> ranking;
  ranking.reserve(order.size());
  for_each_run(order, [&](std::span<const Keyed> equals) {
    const auto rank = static_cast<uint32_t>(ranking.size() + 1);
    for (const Keyed& equal : equals) ranking.push_back({equal.index, rank});
  });
  return ranking;
}

}  // namespace mmnl
