#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "summary/summary.h"

namespace mmnl::test {

// A row of mmnl_alternatives. Item 0 is "none of these", and an item's colour follows from its number.
struct Offer {
  int64_t person;
  int64_t task;
  int64_t item;
  double price;
  double outcome;
};

// Each person ranks three of six items and (none), in five tasks. The price has a coefficient of -1 for two
// in three, who are more often those with an even number. The others mind only the items.
std::vector<Offer> random_offers(size_t people, Random& random);

// As it is stored, with the trait "even".
Summary summarise_offers(std::span<const Offer> offers);

}  // namespace mmnl::test
