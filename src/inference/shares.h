#pragma once

#include <vector>

#include "inference/covariance.h"

namespace mmnl {

// The standard error of each component's share of the population.
std::vector<double> share_errors(Covariance& covariance);

}  // namespace mmnl
