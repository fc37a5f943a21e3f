#pragma once

#include <vector>

#include "model/mixture.h"
#include "summary/panel.h"

namespace mmnl {

// The diagonals of the matrices in Information, at the cost of one pass. Utilities are laid out as in
// Mixture.
struct Diagonals {
  std::vector<double> curvature;  // of the utilities, then of the log shares
  std::vector<double> scatter;    // of the utilities
};

Diagonals gather_diagonals(const Panel& panel, const Mixture& mixture);

}  // namespace mmnl
