#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/envelope.h"
#include "summary/summary.h"

namespace mmnl {

// One bucket's rows, as a pass sees them where they lie.
struct Chunk {
  // `all_items` are the table's, or none for a request that concerns no item.
  Chunk(Bytes stored_summary, const Names& all_items, Buffer<Word> spare);

  Digest digest;
  // Its ratings are resolved. Its panel counts all the table's items, the chunk's own first, so that ballots
  // outrank the others too.
  Summary summary;
  std::vector<Item> numbers;  // in the table, of each of the panel's items

  // Turns values for each item from the table's order into the panel's, and back. Any that follow stay.
  template <class Values>
  [[nodiscard]] Values to_panel_order(const Values& values, size_t each = 1) const {
    Values result = values;
    for (size_t item = 0; item < numbers.size(); ++item)
      std::copy_n(&values[numbers[item] * each], each, &result[item * each]);
    return result;
  }
  template <class Values>
  [[nodiscard]] Values to_table_order(const Values& values, size_t each = 1) const {
    Values result = values;
    for (size_t item = 0; item < numbers.size(); ++item)
      std::copy_n(&values[item * each], each, &result[numbers[item] * each]);
    return result;
  }
};

// Writes a chunk's answer to one question. Like any writer, it runs twice.
using Reply = std::function<void(ByteWriter&)>;

[[noreturn]] void refuse_changed_table();

}  // namespace mmnl
