#pragma once

#include <cmath>
#include <numbers>

namespace mmnl {

inline constexpr double kUsualLevel = 0.95;

// The z with P(|Z| < z) = level, by bisection.
inline double normal_reach(double level) {
  double reach = 0;
  for (int halvings = 0; halvings < 60; ++halvings) {
    const double step = std::ldexp(8, -halvings);
    if (std::erfc((reach + step) / std::numbers::sqrt2) >= 1 - level) reach += step;
  }
  return reach;
}

}  // namespace mmnl
