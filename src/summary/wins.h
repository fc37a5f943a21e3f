#pragma once

#include <vector>

#include "summary/panel.h"

namespace mmnl {

struct PairWins {
  Item a;
  Item b;  // after a
  double wins_a;
  double wins_b;
};

// The first moments: how often each item was placed above each other, in order of a and b. A match splits its
// point; other ties count for neither.
std::vector<PairWins> count_wins(const Panel& panel);

}  // namespace mmnl
