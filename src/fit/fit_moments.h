#pragma once

#include "fit/fit.h"
#include "moments/moment_summary.h"

namespace mmnl {

// The spectral fit of fixed-size moments. Its report has no log-likelihood, which needs the rows.
Fit fit_model(const MomentSummary& moments, const FitOptions& options);

}  // namespace mmnl
