#pragma once

#include <functional>

#include "fit/fit.h"

namespace mmnl {

// How many components to fit when the user gives no number. docs/how-it-works/components.md explains the
// rule.
struct Choice {
  size_t components = 1;
  std::string reason;
  std::vector<Remark> remarks = {};  // what the user should know besides
};

// `evidence` is the summary's.
Choice choose_components(const Summary& summary, const Evidence& evidence);

// Why most_components is no more.
std::string why_no_more(const Evidence& evidence);

// Chooses the number, fits it with estimate(number), and adds remarks that say so. It settles for fewer where
// the method allows no more, so it fails only where one component would.
Estimate estimate_chosen_number(const FitRows& rows,
                                const std::function<Estimate(size_t components)>& estimate,
                                std::vector<Remark>& remarks);

}  // namespace mmnl
