#pragma once

#include <utility>

#include "summary/counts.h"
#include "summary/panel.h"

namespace mmnl {

// A panel with the counts that every fit of it needs.
struct Evidence {
  explicit Evidence(const Panel& rows) : panel(rows), counts(count_rows(rows)), islands(find_islands(rows)) {}
  // The counts of rows that are not in memory, with a sample of them.
  Evidence(const Panel& sample, Counts counted, Islands found)
      : panel(sample), counts(std::move(counted)), islands(std::move(found)) {}

  // In entries. An item's own cells cost about as much as ten, and the pass itself as a thousand.
  [[nodiscard]] size_t pass_cost() const { return counts.cost + 10 * panel.items + 1000; }

  const Panel& panel;
  Counts counts;
  Islands islands;
};

}  // namespace mmnl
