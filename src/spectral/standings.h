#pragma once

#include <cstddef>

#include "summary/row.h"

namespace mmnl {

inline bool is_pair(Row row) {
  return row.size() == 2 && (row.form() == Form::ranking || row.form() == Form::match);
}

// The part of a pair's point that its first item took.
inline double point_of(Row pair) { return pair.form() == Form::match ? pair.value() : 1; }

// A row breaks into all the pairs that it decides. Each counts this much, so that a row's weight follows its
// information and not its number of pairs. `items` is the number in the panel.
inline double pair_rate(Row row, size_t items) {
  return 2 / static_cast<double>(row.form() == Form::ballot ? items : row.size());
}

// How many pairs each item that the row does not list has lost.
inline double unlisted_losses(Row row) {
  return row.form() == Form::ballot ? static_cast<double>(row.size()) : 0;
}

// Calls visit(item, wins, losses) with the pairs that each listed item won and lost.
template <class Visit>
void for_each_standing(Row row, size_t items, const Visit& visit) {
  if (is_pair(row)) {
    const double point = point_of(row);
    visit(row.items()[0], point, 1 - point);
    visit(row.items()[1], 1 - point, point);
    return;
  }
  auto below = static_cast<double>(row.form() == Form::ballot ? items : row.size());
  double above = 0;
  row.for_each_tier([&](std::span<const Item> tier) {
    below -= static_cast<double>(tier.size());
    for (const Item item : tier) visit(item, below, above);
    above += static_cast<double>(tier.size());
  });
}

}  // namespace mmnl
