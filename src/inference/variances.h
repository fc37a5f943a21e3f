#pragma once

#include <optional>
#include <vector>

#include "search/search.h"

// With A minus the Hessian of the log posterior, and M the sum of the outer products of people's scores plus
// the prior's precision, a variance is the larger of the curvature's own, A^-1, and the sandwich A^-1 M A^-1.
// Utilities count from their island's mean. The mixture has the panel's items.
namespace mmnl {

struct Variances {
  std::vector<double> utilities;  // laid out as in Mixture
  std::vector<double> shares;
  // The same as `utilities`, but counted from a mean that is weighted by appearances. Empty without
  // centre_weights.
  std::vector<double> contrasts = {};
  bool at_saddle = false;  // some change of the components bends the posterior upwards
};

// Each item's part in that mean of its island, or nothing if items appear about evenly.
std::vector<double> centre_weights(const Evidence& evidence);

// From the dense matrices. Nothing if A is not positive definite.
std::optional<Variances> exact_variances(const Evidence& evidence, const Mixture& mixture, double prior);

// In time and memory that follow the rows and the utilities, not their squares.
Variances sampled_variances(const Evidence& evidence, const Mixture& mixture, double prior);

// Says whether exact_variances would be quick, or at least no slower than sampled_variances.
bool exact_is_affordable(const Evidence& evidence, size_t components);

}  // namespace mmnl
