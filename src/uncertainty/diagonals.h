#pragma once

#include <vector>

#include "base/mixture.h"
#include "summary/panel.h"

namespace mmnl {

// The diagonals of the matrices in Information, at the cost of one pass. They hold the utilities as in
// Mixture, then the log shares.
struct Diagonals {
  std::vector<double> curvature;
  std::vector<double> scatter;
};

Diagonals gather_diagonals(const Panel& panel, const Mixture& mixture);

}  // namespace mmnl
