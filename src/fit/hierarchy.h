#pragma once

#include "fit/fit.h"

namespace mmnl {

// A model in which people vary within their component. `separate` gives a finite mixture to start from, and
// is called unless `previous` is a better start.
Model fit_hierarchical_model(const FitRows& rows, const FitOptions& options,
                             const std::function<Estimate()>& separate);

}  // namespace mmnl
