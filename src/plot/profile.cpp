#include "plot/profile.h"

#include <cmath>
#include <limits>

#include "base/host.h"
#include "model/scores.h"
#include "predict/leaders.h"
#include "predict/membership.h"

namespace mmnl {
namespace {

constexpr size_t kContrastsEachWay = 2;
// A ratio within a tenth of 1 is not worth a line.
constexpr double kLeastLogRatio = 0.095;

std::vector<Favourite> favourites_of(const Mixture& mixture, const std::vector<double>& scores, size_t k,
                                     size_t top) {
  Leaders<double> leaders(top);
  for (Item item = 0; item < mixture.items(); ++item) {
    poll_at(item);
    leaders.offer(item, mixture.utility(item, k));
  }
  std::vector<Favourite> favourites;
  for (const Ranked& leader : leaders.take_ranking()) {
    const double* of_item = &scores[leader.item * mixture.components()];
    favourites.push_back({leader.item, of_item[k], mean_over_components(of_item, mixture.shares)});
  }
  return favourites;
}

// Three standard errors of an item's log ratio between a component and the others, were all its rows even
// pairs.
double noise_of(const Model& model, Item item, size_t k) {
  const double share = model.mixture.shares[k];
  return model.appearances.empty() ? 0 : 3 * std::sqrt(4 / (model.appearances[item] * share * (1 - share)));
}

// Items are chosen by their term in the symmetric Kullback-Leibler divergence from everyone else. The ratio
// alone would pick rare items, whose scores are mostly noise.
std::vector<Contrast> contrasts_of(const Model& model, const std::vector<double>& scores, size_t k,
                                   size_t each_way) {
  const Mixture& mixture = model.mixture;
  Mixture others;
  others.shares = mixture.shares;
  others.shares[k] = 0;
  if (*std::max_element(others.shares.begin(), others.shares.end()) == 0) return {};
  others.normalise_shares();

  struct Gap {
    double difference;
    double log_ratio;
  };
  const auto gap_of = [&](Item item) {
    constexpr double kFloor = std::numeric_limits<double>::min();
    const double* of_item = &scores[item * mixture.components()];
    const double own = std::max(of_item[k], kFloor);
    const double theirs = std::max(mean_over_components(of_item, others.shares), kFloor);
    return Gap{own - theirs, std::log(own / theirs)};
  };
  Leaders<double> liked(each_way);
  Leaders<double> disliked(each_way);
  for (Item item = 0; item < mixture.items(); ++item) {
    poll_at(item);
    const auto [difference, log_ratio] = gap_of(item);
    if (std::abs(log_ratio) < std::max(kLeastLogRatio, noise_of(model, item, k))) continue;
    (log_ratio > 0 ? liked : disliked).offer(item, difference * log_ratio);
  }

  std::vector<Contrast> contrasts;
  for (Leaders<double>* side : {&liked, &disliked}) {
    for (const Ranked& leader : side->take_ranking())
      contrasts.push_back({leader.item, gap_of(leader.item).log_ratio});
  }
  std::stable_sort(contrasts.begin(), contrasts.end(),
                   [](const Contrast& a, const Contrast& b) { return a.log_ratio > b.log_ratio; });
  return contrasts;
}

// (none) is left out: its constant depends on the origins of the numbers.
std::vector<Effect> effects_of(const Features& features, const std::vector<double>& coefficients,
                               const std::vector<double>& shares, size_t k, size_t most) {
  Leaders<double> leaders(std::min(most, features.size()));
  for (Word feature = 0; feature < features.size() && !features[feature].is_none(); ++feature) {
    double size = 0;
    for (size_t own = 0; own < shares.size(); ++own)
      size += shares[own] * std::abs(coefficients[feature * shares.size() + own]);
    if (size * features[feature].spread > 0) leaders.offer(feature, size * features[feature].spread);
  }
  std::vector<Effect> effects;
  for (const Ranked& leader : leaders.take_ranking()) {
    const double coefficient = coefficients[leader.item * shares.size() + k];
    effects.push_back({leader.item, coefficient, coefficient * features[leader.item].spread});
  }
  return effects;
}

}  // namespace

std::vector<Profile> profiles_of(const Model& model, size_t top) {
  const Mixture& mixture = model.mixture;
  const size_t items = std::min(top, mixture.items());
  require_memory(static_cast<double>(2 * mixture.utilities.size() * sizeof(double)), "plotting the model");
  const std::vector<double> scores = scores_of(mixture);
  std::vector<Profile> profiles;
  for (size_t k = 0; k < mixture.components(); ++k) {
    poll();
    profiles.push_back({mixture.shares[k], favourites_of(mixture, scores, k, items),
                        contrasts_of(model, scores, k, std::min(items, kContrastsEachWay)),
                        effects_of(model.design.features, mixture.coefficients, mixture.shares, k, 2 * top),
                        effects_of(model.design.traits, mixture.trait_effects, mixture.shares, k, top)});
  }
  return profiles;
}

}  // namespace mmnl
