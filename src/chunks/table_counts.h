#pragma once

#include "chunks/chunk.h"
#include "chunks/orderless_sum.h"
#include "chunks/passes.h"
#include "summary/counts.h"

namespace mmnl {

// What summary/counts.h finds in one panel, gathered from all the chunks. Ask its question once.
class TableCounts {
 public:
  explicit TableCounts(size_t items);

  Question question();

  [[nodiscard]] Counts counts() const;
  [[nodiscard]] const Islands& islands() const { return islands_; }
  [[nodiscard]] OneSidedItems one_sided_items() const;
  [[nodiscard]] double people() const { return people_.value(); }

 private:
  void add(ByteReader& reply);

  Totals totals_;  // but for the sums of doubles, which would depend on the order of the chunks
  std::vector<OrderlessSum> appearances_;
  OrderlessSum rows_;
  OrderlessSum unevenness_;
  OrderlessSum people_;
  Islands islands_;
  std::vector<uint8_t> outcomes_;  // whether each item has won, and whether it has lost
};

Reply reply_with_counts(const Chunk& chunk);

}  // namespace mmnl
