#pragma once

#include "inference/covariance.h"

namespace mmnl {

// Of a finite mixture. It reads the rows as the fit did, and has the same prior.
std::unique_ptr<Covariance> mixture_covariance(const Model& model, Summary summary);

}  // namespace mmnl
