#pragma once

#include "chunks/chunk.h"
#include "chunks/passes.h"
#include "kernel/reading.h"

namespace mmnl {

// The likelihood of all of a table's chunks. Each evaluation is one pass, and gives the same bits in whatever
// order the chunks answer.
class TableLikelihood final : public Likelihood {
 public:
  TableLikelihood(Passes& passes, const Names& items, Reading reading = {})
      : passes_(passes), items_(items), reading_(std::move(reading)) {}

  void evaluate(const Parameters& parameters, Order order, Precision precision, Statistics& result) override;

 private:
  Passes& passes_;
  const Names& items_;
  Reading reading_;
};

Reply reply_with_statistics(const Chunk& chunk, ByteReader& terms);

}  // namespace mmnl
