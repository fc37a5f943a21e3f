#pragma once

#include <optional>
#include <vector>

#include "base/error.h"
#include "fit/estimate.h"
#include "model/model.h"

namespace mmnl {

struct Fit {
  Model model;
  std::vector<Remark> remarks;
};

// Takes a summary whose ratings are resolved.
Fit fit_model(const Summary& summary, const FitOptions& options);

// The rows of a fit, wherever they lie. The first two may be of a sample, but with every item and the whole
// tally. The others are of all the rows.
struct FitRows {
  const Summary& at_hand;
  const Evidence& evidence_at_hand;
  double people;
  OneSidedItems one_sided;
  Readable& all;
};

// Takes rows that require_usable_rows has passed.
Fit fit_rows(const FitRows& rows, const FitOptions& options);

// Rounds the utilities, numbers the components as `previous` did or else by falling share, counts any draws,
// and completes the report.
Model make_model(const Summary& summary, Readable& rows, double people, Estimate estimate,
                 const FitOptions& options);

// The rounding, and the numbering by share, alone. Shares are averaged over the traits of `panel`.
Mixture tidy_mixture(Mixture mixture, const Islands& islands, const Panel& panel = {});

}  // namespace mmnl
