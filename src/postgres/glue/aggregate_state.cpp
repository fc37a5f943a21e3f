#include "postgres/glue/aggregate_state.h"

#include "base/buffer.h"

extern "C" {
#include <executor/nodeHash.h>
}

namespace mmnl::pg {
namespace {

// Hash aggregation spills new groups past its own limit, but lets those in memory grow without end.
void require_room_for_groups(MemoryContext context, size_t own, size_t bytes) {
  const size_t all_groups = MemoryContextMemAllocated(context, false) + bytes;
  // Padding can double what a lone group takes from the context, and that group has a check of its own.
  const size_t allowed = std::max(host().max_memory(), 2 * (own + bytes));
  if (all_groups <= allowed || all_groups - allowed <= get_hash_memory_limit()) return;
  throw Error(Fault::memory,
              concat("collecting the rows of all groups at once needs more than mmnl.max_memory (",
                     host().max_memory() >> 20, " MB)"),
              "SET enable_hashagg = off to collect one group at a time, or ask a superuser to raise "
              "mmnl.max_memory.");
}

// Moves a block that has a huge page to spare up to the next boundary, and notes where it began just before
// that.
void* start_on_huge_page(void* block, size_t bytes) {
  void* start = static_cast<char*>(block) + kHugePage - reinterpret_cast<uintptr_t>(block) % kHugePage;
  static_cast<void**>(start)[-1] = block;
  prefer_huge_pages(start, bytes);
  return start;
}

}  // namespace

void* AggregateMemory::do_allocate(size_t bytes, size_t /*alignment*/) {
  require_memory(static_cast<double>(bytes), "collecting the rows");
  require_room_for_groups(context_, held_, bytes);
  const size_t slack = bytes >= kHugePage ? kHugePage : 0;
  void* block = MemoryContextAllocExtended(context_, bytes + slack, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
  if (block == nullptr) throw std::bad_alloc();
  if (slack > 0) block = start_on_huge_page(block, bytes);
  held_ += static_cast<ptrdiff_t>(bytes);
  count_memory(static_cast<ptrdiff_t>(bytes));
  return block;
}

void AggregateMemory::do_deallocate(void* block, size_t bytes, size_t /*alignment*/) {
  pfree(bytes >= kHugePage ? static_cast<void**>(block)[-1] : block);
  held_ -= static_cast<ptrdiff_t>(bytes);
  count_memory(-static_cast<ptrdiff_t>(bytes));
}

MemoryContext aggregate_context(FunctionCallInfo fcinfo) {
  MemoryContext context = nullptr;
  if (AggCheckCallContext(fcinfo, &context) == 0) throw std::logic_error("called outside an aggregate");
  return context;
}

bool is_ungrouped(FunctionCallInfo fcinfo) {
  return AggCheckCallContext(fcinfo, nullptr) == AGG_CONTEXT_AGGREGATE &&
         reinterpret_cast<const AggState*>(fcinfo->context)->aggstrategy == AGG_PLAIN;
}

MMNL_FUNCTION(mmnl_deserialize) {
  aggregate_context(fcinfo);
  return PG_GETARG_DATUM(0);
}

}  // namespace mmnl::pg
