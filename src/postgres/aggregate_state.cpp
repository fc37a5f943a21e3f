#include "postgres/aggregate_state.h"

#include "base/buffer.h"

namespace mmnl::pg {

void* AggregateMemory::do_allocate(size_t bytes, size_t /*alignment*/) {
  require_memory(static_cast<double>(held_ + bytes), "collecting the rows");
  void* block = MemoryContextAllocExtended(context_, bytes, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
  if (block == nullptr) throw std::bad_alloc();
  prefer_huge_pages(block, bytes);
  held_ += bytes;
  return block;
}

void AggregateMemory::do_deallocate(void* block, size_t bytes, size_t /*alignment*/) {
  pfree(block);
  held_ -= bytes;
}

MemoryContext aggregate_context(FunctionCallInfo fcinfo) {
  MemoryContext context = nullptr;
  if (AggCheckCallContext(fcinfo, &context) == 0) throw std::logic_error("called outside an aggregate");
  return context;
}

MMNL_FUNCTION(mmnl_deserialize) {
  aggregate_context(fcinfo);
  return PG_GETARG_DATUM(0);
}

}  // namespace mmnl::pg
