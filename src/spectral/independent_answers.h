#pragma once

#include <vector>

#include "base/random.h"
#include "summary/panel.h"

namespace mmnl {

// How many independent answers a person's rows are, counted no further than the three that M3 needs.
size_t independent_rows(Rows rows);

// All of the row's items, best first, if it orders them fully. Otherwise none. `items` is the panel's number.
std::vector<Item> full_order(Row row, size_t items);

// The people who have three independent answers: as rows, or else as parts of one ranking.
struct AnswerCounts {
  double by_rows = 0;
  double by_parts = 0;
};
AnswerCounts count_answers(const Panel& panel);

// The panel with the rankings of people who have too few rows dealt at random into up to three shorter ones.
// The orders of disjoint sets of items are independent. That is not so for a choice, a top k or ties.
Panel split_rankings(const Panel& panel, Random& random);

}  // namespace mmnl
