#pragma once

#include "base/matrix.h"
#include "hierarchical/hierarchical.h"
#include "support/simulation.h"

namespace mmnl::test {

// Spreads of about `size` over the items: half of the variance in these directions, and half each item's own.
Spread random_spread(size_t items, size_t directions, double size, Random& random);

// One person's utilities, as a mixture of one component.
Mixture draw_person(const Hierarchy& truth, Random& random);

struct People {
  Panel panel;
  Matrix utilities;  // each person's own, centred
};

People simulate_people(const Hierarchy& truth, const Design& design, Random& random);

// The standard deviation of each item's utility less the mean of them all.
std::vector<double> centred_spreads(const Spread& spread);

}  // namespace mmnl::test
