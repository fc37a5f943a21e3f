#include "postgres/glue/aggregate_state.h"

#include "base/buffer.h"
#include "base/pages.h"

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

// A block of huge pages. Its pages go back to the kernel when it is freed, or else with its context.
struct HugeBlock {
  MemoryContextCallback on_reset;
  void* chunk;  // from the context, with a huge page to spare
  size_t bytes;

  static HugeBlock*& before(void* start) { return static_cast<HugeBlock**>(start)[-1]; }
  void release() { release_pages(chunk, std::exchange(bytes, 0)); }
};

void* allocate_in_context(MemoryContext context, size_t bytes) {
  void* chunk = MemoryContextAllocExtended(context, bytes, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
  if (chunk == nullptr) throw std::bad_alloc();
  return chunk;
}

void* allocate_huge(MemoryContext context, size_t bytes) {
  auto* block = static_cast<HugeBlock*>(allocate_in_context(context, sizeof(HugeBlock)));
  *block = {{[](void* self) { static_cast<HugeBlock*>(self)->release(); }, block, nullptr},
            allocate_in_context(context, bytes + kHugePage),
            bytes + kHugePage};
  MemoryContextRegisterResetCallback(context, &block->on_reset);
  void* start =
      static_cast<char*>(block->chunk) + kHugePage - reinterpret_cast<uintptr_t>(block->chunk) % kHugePage;
  HugeBlock::before(start) = block;
  prefer_huge_pages(start, bytes);
  return start;
}

}  // namespace

void* AggregateMemory::do_allocate(size_t bytes, size_t /*alignment*/) {
  require_memory(static_cast<double>(bytes), "collecting the rows");
  require_room_for_groups(context_, held_, bytes);
  void* block = bytes >= kHugePage ? allocate_huge(context_, bytes) : allocate_in_context(context_, bytes);
  held_ += static_cast<ptrdiff_t>(bytes);
  count_memory(static_cast<ptrdiff_t>(bytes));
  return block;
}

void AggregateMemory::do_deallocate(void* block, size_t bytes, size_t /*alignment*/) {
  if (bytes >= kHugePage) {
    HugeBlock* huge = HugeBlock::before(block);
    huge->release();
    block = huge->chunk;
  }
  pfree(block);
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
