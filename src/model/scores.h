#pragma once

#include <span>
#include <vector>

#include "model/mixture.h"
#include "summary/row.h"

namespace mmnl {

// exp(utility), scaled to sum to 1 in each component; laid out as the utilities are.
std::vector<double> scores_of(const Mixture& mixture);

struct Ranked {
  Item item;
  uint32_t rank;  // from 1; equal values share one, as in SQL's rank()
};

// One component's items, best first.
std::vector<Ranked> ranking_of(const Mixture& mixture, size_t component);

}  // namespace mmnl
