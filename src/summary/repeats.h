#pragma once

#include <algorithm>
#include <vector>

#include "base/bytes.h"
#include "summary/tally.h"

namespace mmnl {

// For each item, the rows that were mended for naming it again; empty if there are none. Only the whole list
// tells which id is the commonest after a merge.
using Repeats = std::vector<uint64_t>;

inline Repeats read_repeats(ByteReader& in, size_t items) {
  Repeats repeats;
  in.get_array(repeats);
  in.require(repeats.empty() || (repeats.size() == items &&
                                 *std::max_element(repeats.begin(), repeats.end()) <= Tally::kMaxCount),
             "its repeated items are miscounted");
  return repeats;
}

}  // namespace mmnl
