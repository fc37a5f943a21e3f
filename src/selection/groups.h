#pragma once

#include "summary/evidence.h"

namespace mmnl {

// The time to choose grows with the square of the number chosen.
inline constexpr size_t kMostChosen = 20;

// How many groups of taste the rows hold. docs/how-it-works/components.md explains the rule.
struct Groups {
  size_t count = 1;
  // More components would come out again, but they only stand for tastes that differ by degree.
  bool vary_by_degree = false;
  // Prolific respondents who answer like none of the groups, and so need a component each.
  std::vector<size_t> loners = {};
};

// It depends on no option of the fit. It tries at most `most` components.
Groups find_groups(const Evidence& evidence, size_t most);

}  // namespace mmnl
