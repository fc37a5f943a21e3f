#pragma once

#include <cstddef>

namespace mmnl {

// The precision of whatever has too little data to learn one from.
inline constexpr double kDefaultPrior = 0.2;

// What a fit learns of its prior. An item's mean utility over the components is
//   neighbours * (that of the items it is compared with) + popularity * x + curvature * max(0, x)^2 + noise,
// where x is its log appearances, centred. Each component deviates from that mean.
// docs/how-it-works/prior.md has the equations.
struct Hyperparameters {
  double precision = kDefaultPrior;  // of the noise
  double deviation_precision = kDefaultPrior;
  double neighbours = 0;
  double popularity = 0;
  double curvature = 0;

  // The precision of one utility of an item, given what is expected of the item.
  [[nodiscard]] double of_one_utility(size_t components) const {
    return 1 / (1 / precision + (1 - 1 / static_cast<double>(components)) / deviation_precision);
  }

  bool operator==(const Hyperparameters&) const = default;
};

}  // namespace mmnl
