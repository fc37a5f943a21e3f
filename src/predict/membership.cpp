#include "predict/membership.h"

#include <cmath>

#include "base/error.h"

namespace mmnl {
namespace {

constexpr const char* kMembershipHint =
    "A membership holds the probability of each component, as mmnl_memberships returns it. Pass NULL for the "
    "whole population.";

// Room for entries rounded to a digit. Anything further off is more likely ids or utilities in the wrong
// place.
constexpr double kMembershipSlack = 0.1001;

}  // namespace

void require_membership_length(size_t length, size_t components) {
  if (length == components) return;
  throw Error(
      Fault::invalid_value,
      concat("membership has length ", length, " but the model has ", counted(components, "component")),
      kMembershipHint);
}

void normalise_membership(std::span<double> membership) {
  double total = 0;
  for (const double entry : membership) {
    if (!(entry >= 0)) {
      throw Error(Fault::out_of_range, concat("membership holds ", number_text(entry), ", not a probability"),
                  kMembershipHint);
    }
    total += entry;
  }
  if (std::abs(total - 1) > kMembershipSlack) {
    throw Error(Fault::out_of_range, concat("membership sums to ", number_text(total), ", not 1"),
                kMembershipHint);
  }
  const double scale = 1 / total;
  for (double& entry : membership) entry *= scale;
}

}  // namespace mmnl
