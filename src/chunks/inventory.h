#pragma once

#include "chunks/chunk.h"
#include "chunks/passes.h"
#include "chunks/residues.h"
#include "chunks/table_design.h"

namespace mmnl {

// What the first pass finds: the items, and the sizes that plan the later passes. Attributes and traits take
// a second.
struct Inventory {
  struct Sizes {
    uint64_t respondents = 0;  // named ones
    uint64_t persons = 0;      // that carry weight
    uint64_t words = 0;
    uint64_t thinned_words = 0;  // of those persons, were each thinned to `longest`
  };

  Names items;  // in canonical order
  TableDesign measured;
  Tally tally;
  NullValues null_values;
  Repeats repeats;
  Sizes sizes;
  size_t longest = 0;  // words of one person in a sample
  bool has_blank_respondent = false;
  bool respondents_are_apart = false;  // proven by their residues
};

Inventory take_inventory(Passes& passes, size_t longest);

Reply reply_with_inventory(const Chunk& chunk, ByteReader& terms);

}  // namespace mmnl
