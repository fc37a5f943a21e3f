#pragma once

#include <vector>

#include "model/mixture.h"
#include "summary/panel.h"

namespace mmnl {

// Two dense symmetric matrices over a mixture's parameters, without the prior. They go component by
// component: its utilities, then the logarithm of its share.
struct Information {
  size_t size = 0;
  std::vector<double> curvature;  // minus the Hessian, with Louis's correction for the unknown memberships
  std::vector<double> scatter;    // the sum of the outer products of people's scores
};

// The shares are taken as free rates, as in a Poisson model, so that `curvature` has no flat direction among
// them. Whatever depends only on their proportions has the same variance either way.
Information gather_information(const Panel& panel, const Mixture& mixture);

// Roughly the nanoseconds that it takes.
double information_cost(const Panel& panel, size_t components);

}  // namespace mmnl
