#pragma once

#include <utility>
#include <vector>

#include "summary/panel.h"

namespace mmnl {

// The groups of items that chains of comparisons connect. Utilities compare only within one.
struct Islands {
  std::vector<uint32_t> of_item;  // numbered from 0, largest first
  size_t count = 0;

  // Shifts each component's utilities to average 0 on each island, which changes no likelihood.
  void centre(std::span<double> utilities) const;
};

Islands find_islands(const Panel& panel);

// The islands of two panels over the same items taken together, from each one's `of_item`.
Islands join_islands(std::span<const uint32_t> first, std::span<const uint32_t> second);

// The counts that are not by item. Rows count by their times and their person's weight.
struct Totals {
  double rows = 0;
  double heaviest_row = 0;
  double unevenness = 0;  // the sum of (survey weight - 1)^2
  size_t persons = 0;     // with any weight; an anonymous pattern is one
  size_t entries = 0;     // items listed in rows, each row once
  size_t cost = 0;        // of a pass, in entries; ties count for more
  bool has_ballots = false;
  bool has_draws = false;
  bool has_weights = false;  // in the sense of Row::has_weight
  // Each person gave one row, once: a pair, or a pick from all the items.
  bool only_single_pairs = true;
  bool only_single_picks = true;

  Totals& operator+=(const Totals& other);
};

// How much evidence a panel holds.
struct Counts : Totals {
  std::vector<double> appearances;         // rows that compare each item; a ballot compares them all
  std::pair<double, size_t> busiest = {};  // the rows of the named respondent who gave most, and who that is
};

Counts count_rows(const Panel& panel);

// Items whose utility would be infinite without the prior.
struct OneSidedItems {
  std::vector<Item> unbeaten;
  std::vector<Item> winless;
};

OneSidedItems find_one_sided_items(const Panel& panel);

}  // namespace mmnl
