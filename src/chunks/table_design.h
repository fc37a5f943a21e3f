#pragma once

#include "chunks/chunk.h"
#include "chunks/passes.h"

namespace mmnl {

// What standardise() finds in one summary, gathered from all the chunks.
struct TableDesign {
  Design design;
  std::vector<ItemRoles> item_roles;

  // For stored rows over all the table's items, such as a sample.
  void standardise(Summary& summary) const;
};

// Takes a pass, unless `names` is empty. Later passes then standardise the chunks by the result.
TableDesign measure_table(Passes& passes, const Names& items, const Design& names);

Reply reply_with_measures(const Chunk& chunk);

}  // namespace mmnl
