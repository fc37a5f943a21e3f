#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "summary/panel.h"

namespace mmnl {

// The weights in an even sample of about this fraction of the persons, with 0 for those left out. Half
// of a person's probability follows their weight, and half is the same for all, so that a few heavy patterns
// cannot crowd out the others. The weights sum to about the fraction of what they did: a sample claims no
// more than it knows.
std::vector<double> draw_sample(std::span<const double> weights, double fraction, Random& random);

// The persons with a positive weight among these. Given `numbers`, the items are replaced by theirs.
Panel reweighted(const Panel& whole, std::span<const double> weights, std::span<const Item> numbers = {});

}  // namespace mmnl
