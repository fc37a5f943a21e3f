#pragma once

#include <optional>

#include "fit/fit.h"

namespace mmnl {

// One row of mmnl_compare.
struct Candidate {
  Model model;
  std::optional<double> held_out_log_likelihood;  // unknown with only one person
  double entropy = 1;               // 1 if every person's component is certain, 0 if all are equally likely
  std::optional<double> stability;  // unknown with one component
};

struct Comparison {
  std::vector<Candidate> candidates;  // with 1, 2, ... components
  size_t recommended = 1;
  std::vector<Remark> remarks;
};

size_t checked_max_components(int64_t components);

// Fits up to options.components, or as many as the rows could tell apart. Takes a standardised summary.
Comparison compare_components(const Summary& summary, const FitOptions& options);

}  // namespace mmnl
