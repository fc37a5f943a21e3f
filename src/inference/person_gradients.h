#pragma once

#include <functional>
#include <vector>

#include "kernel/panel_likelihood.h"

namespace mmnl {

// The gradient of one person's log-likelihood, before their weight, in the rows of the parameters that they
// touch. Ballots touch every item, so they name the row after the last instead: its value, times each item's
// score, goes to that item.
struct PersonGradient {
  size_t person = 0;
  const double* membership = nullptr;
  std::vector<uint32_t> rows;
  std::vector<double> values;  // for each of `rows`, the components
};

// Each person's probability of each component before their answers, laid out as in Posteriors.
Buffer<double> memberships_by_traits(const Panel& panel, const Parameters& parameters);

// `memberships` are the people's under these parameters, as in Posteriors.
void for_each_gradient(const Panel& panel, const Parameters& parameters, const Buffer<double>& memberships,
                       const std::function<void(const PersonGradient&)>& visit);

}  // namespace mmnl
