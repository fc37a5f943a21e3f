#pragma once

#include "kernel/likelihood.h"

namespace mmnl {

// How alike a mixture's components are, in the light of the data.
struct Overlap {
  // Two components differ by no more than chance would make them, or one is all but empty. Either the data
  // holds fewer components, or this optimum has missed one.
  bool has_spare_component = false;
  // The objective's curvature along its flattest direction, as a part of what it would be were each person's
  // component known. Roughly: from 1 for components that any person's answers tell apart, down to 0.
  double firmness = 1;
};

// `statistics` must include the curvature.
Overlap measure_overlap(const Mixture& mixture, const Statistics& statistics, double prior);

// About what a spare component gains by fitting noise.
inline double chance_gain(const Mixture& mixture) { return static_cast<double>(mixture.items()); }

}  // namespace mmnl
