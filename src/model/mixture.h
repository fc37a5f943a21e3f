#pragma once

#include <cstddef>
#include <vector>

namespace mmnl {

// The parameters of a mixed multinomial logit over items numbered from 0.
struct Mixture {
  std::vector<double> shares;
  std::vector<double> utilities;      // item by item: an item's components lie side by side
  std::vector<double> coefficients;   // feature by feature, likewise
  std::vector<double> trait_effects;  // trait by trait, on the log of the shares that an average person has

  Mixture() = default;
  // Equal shares and zero utilities.
  Mixture(size_t items, size_t components)
      : shares(components, 1.0 / static_cast<double>(components)), utilities(items * components) {}

  [[nodiscard]] size_t components() const { return shares.size(); }
  [[nodiscard]] size_t items() const { return utilities.size() / shares.size(); }
  double& utility(size_t item, size_t component) { return utilities[item * components() + component]; }
  [[nodiscard]] double utility(size_t item, size_t component) const {
    return utilities[item * components() + component];
  }

  // These components in this order, with shares rescaled to sum to 1. One may be named twice.
  [[nodiscard]] Mixture select(const std::vector<size_t>& chosen) const;

  void normalise_shares();

  bool operator==(const Mixture&) const = default;
};

}  // namespace mmnl
