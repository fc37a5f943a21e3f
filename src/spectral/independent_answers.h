#pragma once

#include <array>
#include <vector>

#include "base/random.h"
#include "moments/moment_sums.h"
#include "summary/panel.h"

// M3 needs three independent answers from one respondent. Rows are independent. So are the orders of disjoint
// sets of items within one ranking, but not within a choice, a top k or a list with ties.
namespace mmnl {

// How many independent answers a person's rows are, counted no further than three.
size_t independent_rows(Rows rows);

// Whether more people have their three answers only within a ranking than as rows.
bool rests_on_lone_rankings(const Panel& panel);

// Adds the rankings of a panel of at most kMaxMomentItems to empty sums, each as a respondent of its own.
// Returns the weight that the sums give to one respondent.
double sum_rankings(const Panel& panel, Random& random, MomentSums& sums);

// A panel's rankings, each as a respondent of its own, seen through three fixed thirds of the items.
struct Views {
  explicit Views(const Panel& panel);

  std::vector<uint8_t> view_of;  // each item
  Panel inside;                  // a row for each view that holds two of a ranking's items: their order
  Panel outside;                 // for each of those rows, the order of the ranking's other items
};

}  // namespace mmnl
