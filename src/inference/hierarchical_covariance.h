#pragma once

#include "inference/covariance.h"

namespace mmnl {

// The errors of a hierarchical model's means, shares and trait effects.
std::unique_ptr<Covariance> hierarchical_covariance(const Model& model, Summary summary);

}  // namespace mmnl
