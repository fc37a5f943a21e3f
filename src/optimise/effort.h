#pragma once

#include "model/parameters.h"

namespace mmnl {

// How hard a fit tries. Work is counted in entries passed over, never in time, so that results repeat.
struct Effort {
  double budget;     // the work that is spent on a doubt before giving it up
  double tolerance;  // the gain, in nats for each parameter, that a maximisation may leave

  [[nodiscard]] double nats(const Layout& layout) const {
    return tolerance * static_cast<double>(layout.size());
  }
};

// A gain of 1/2 moves a parameter by its standard error, so these leave 1% and 10% of one.
inline constexpr Effort kThoroughEffort{1e8, 5e-5};
inline constexpr Effort kQuickEffort{5e6, 5e-3};

}  // namespace mmnl
