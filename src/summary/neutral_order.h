#pragma once

#include <vector>

#include "summary/panel.h"

namespace mmnl {

// A panel's order follows its ids, and random draws follow its order. So how items are spelled would act like
// a seed. This is the same panel with its items numbered by what the rows say of them.
struct NeutralPanel {
  Panel panel;
  std::vector<Item> numbers;  // of the first panel's items in this one
};

NeutralPanel in_neutral_order(const Panel& panel);

}  // namespace mmnl
