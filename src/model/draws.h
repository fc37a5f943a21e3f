#pragma once

#include <cmath>

// Davidson's (1970) model of draws, in which draw^2 is proportional to win * loss. Here it splits a given
// expected outcome, win + draw / 2, so it changes no utility. `rate` is the probability of a draw between
// equals.
namespace mmnl {

inline double draw_probability(double expected, double rate) {
  const double evenness = 4 * expected * (1 - expected);
  if (rate * evenness == 0) return 0;
  return rate * evenness / (rate + std::sqrt(rate * rate + evenness * (1 - 2 * rate)));
}

}  // namespace mmnl
