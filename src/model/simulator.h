#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "model/mixture.h"
#include "summary/row.h"

namespace mmnl {

// Draws respondents and their rankings from a mixture.
class Simulator {
 public:
  // Each ranking orders `shown` items, drawn evenly. Throws unless the mixture has that many.
  Simulator(const Mixture& mixture, int64_t shown, uint64_t seed);

  size_t draw_component() { return components_(random_); }
  // Valid until the next draw.
  std::span<const Item> draw_ranking(size_t component);

 private:
  const Mixture& mixture_;
  Random random_;
  std::discrete_distribution<size_t> components_;
  std::vector<Item> deck_;
  std::vector<std::pair<double, Item>> hand_;
};

}  // namespace mmnl
