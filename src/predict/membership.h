#pragma once

#include <algorithm>
#include <span>

namespace mmnl {

// The probability that somebody is in each component.
using Membership = std::span<const double>;

// The mean of a probability in each component. Rounding never takes it past 1.
inline double mean_over_components(const double* probabilities, Membership membership) {
  double sum = 0;
  for (size_t k = 0; k < membership.size(); ++k) sum += membership[k] * probabilities[k];
  return std::min(sum, 1.0);
}

// Throws unless a membership has an entry for each component.
void require_membership_length(size_t length, size_t components);

// Checks a membership from outside, and mends rounding so that it sums to 1.
void normalise_membership(std::span<double> membership);

}  // namespace mmnl
