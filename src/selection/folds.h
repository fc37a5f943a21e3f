#pragma once

#include <vector>

#include "base/random.h"
#include "summary/panel.h"

// People are dealt whole. An anonymous pattern's count is dealt person by person, and its fraction as one
// more person: cutting it in proportion would show every fold the same answers.
namespace mmnl {

struct Fold {
  Panel training;
  std::vector<double> held_out;  // the weight that each of the whole panel's persons has outside `training`
};

// Each person is held out of exactly one fold.
std::vector<Fold> deal_folds(const Panel& panel, size_t count, Random& random);

// About this fraction of the people.
Panel thin_panel(const Panel& panel, double fraction, Random& random);

}  // namespace mmnl
