#pragma once

#include <span>

#include "summary/exact_sum.h"
#include "summary/id_table.h"
#include "summary/row_log.h"
#include "summary/summary.h"
#include "summary/trait_log.h"

namespace mmnl {

// What an Accumulator holds, in order of arrival.
struct Arrivals {
  const IdTable& items;
  const IdTable& respondents;
  const FeatureTable& features;
  const TraitLog& traits;
  const RowLog& named_rows;
  std::span<const double> survey_weights;
  const Interner& patterns;
  std::span<const ExactSum> pattern_counts;
  size_t pattern_words;
  bool may_have_unused_items;  // that only skipped rows named
};

struct SortedIds {
  Names names;
  std::vector<Item> numbers;  // by code
  std::vector<Code> codes;    // by number
};

// Those that `used` marks, or all if it is empty, in canonical order.
SortedIds sort_ids(const Names& texts, const std::vector<char>& used);

// Throws if one summary cannot hold this many.
void check_summary_words(size_t words);

// Throws if the arrivals are past a limit, or if sorting them would be.
void check_size(const Arrivals& arrivals);

// The one sort that makes results independent of row order and query plan. Ids go by length and then by their
// bytes, which is numeric order for serial keys. Rows go by RowKey, and equal ones are added up.
Summary canonical_summary(const Arrivals& arrivals);

}  // namespace mmnl
