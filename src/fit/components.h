#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "fit/fit.h"

// How many components the data holds. docs/how-it-works/components.md explains the rule.
namespace mmnl {

// Chooses the number, fits it with estimate(number), and adds a remark that says so. It settles for fewer
// where memory or the method allows no more, so it fails only where one component would. `evidence` may be of
// a sample of the `people`.
Estimate estimate_chosen_number(const Evidence& evidence, double people, const FitOptions& options,
                                const std::function<Estimate(size_t components)>& estimate,
                                std::vector<Remark>& remarks);

// One row of mmnl_compare.
struct Candidate {
  Model model;
  std::optional<double> held_out_log_likelihood;  // unknown with only one person
  double entropy = 1;  // 1 if every person's component is certain, 0 if all are equally likely
};

struct Comparison {
  std::vector<Candidate> candidates;  // with 1, 2, ... components
  size_t recommended = 1;
  std::vector<Remark> remarks;
};

size_t checked_max_components(int64_t components);

// Fits up to options.components, or as many as the rows could tell apart. Takes a summary whose ratings are
// resolved.
Comparison compare_components(const Summary& summary, const FitOptions& options);

}  // namespace mmnl
