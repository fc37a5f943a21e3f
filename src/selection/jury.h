#pragma once

#include <vector>

#include "summary/evidence.h"

namespace mmnl {

// The people on whom the number of groups is judged: a bounded sample, in which every person counts as one
// witness. Long histories are thinned, draws and faded rows are left out, and rare items count as one.
// Weights are scaled so that a nat means what it does among unweighted people.
struct Jury {
  Panel panel;
  std::vector<Item> numbers;  // of all the items in that panel
};

Jury draw_jury(const Evidence& evidence);

// A named respondent who gave far more of the answers than anybody usually does.
struct Prolific {
  size_t person;
  double part;  // of all the answers
};

// The heaviest first.
std::vector<Prolific> find_prolific(const Panel& panel);

}  // namespace mmnl
