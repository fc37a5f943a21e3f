#pragma once

#include <memory_resource>

#include "base/bytes.h"
#include "postgres/arguments.h"
#include "postgres/results.h"

namespace mmnl::pg {

// Memory in an aggregate's context, where hash aggregation can see it and spill, counted against
// mmnl.max_memory.
class AggregateMemory final : public std::pmr::memory_resource {
 public:
  explicit AggregateMemory(MemoryContext context) : context_(context) {}

  // Counts what earlier calls allocated as held by this one. No other thread runs yet, and an atomic addition
  // for every row would show.
  void carry_over() const {
    memory_held.store(memory_held.load(std::memory_order_relaxed) + held_, std::memory_order_relaxed);
  }

 private:
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* block, size_t bytes, size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  MemoryContext context_;
  ptrdiff_t held_ = 0;
};

MemoryContext aggregate_context(FunctionCallInfo fcinfo);

// The state in an aggregate's first argument, made on the first row. All that it owns comes from the memory
// it is constructed with, which lies just before it, and goes with the context, so its destructor never runs.
template <class State>
State& aggregate_state(FunctionCallInfo fcinfo) {
  static_assert(alignof(State) <= alignof(AggregateMemory) && alignof(AggregateMemory) <= MAXIMUM_ALIGNOF);
  if (!PG_ARGISNULL(0)) [[likely]] {
    (reinterpret_cast<const AggregateMemory*>(PG_GETARG_POINTER(0)) - 1)->carry_over();
    return *reinterpret_cast<State*>(PG_GETARG_POINTER(0));
  }
  MemoryContext context = aggregate_context(fcinfo);
  void* block =
      call_server([&] { return MemoryContextAlloc(context, sizeof(AggregateMemory) + sizeof(State)); });
  auto* memory = new (block) AggregateMemory(context);
  return *new (memory + 1) State(memory);
}

// A serial function, for a State with write(ByteWriter&).
template <class State>
Datum serialize_state(FunctionCallInfo fcinfo) {
  State& state = aggregate_state<State>(fcinfo);
  return make_varlena([&](const Allocate& allocate) {
    ByteWriter measured;
    state.write(measured);
    ByteWriter out(allocate(measured.size()));
    state.write(out);
  });
}

// A combine function, for a State with absorb(Bytes). mmnl_deserialize hands it the bytes as they came:
// building a state from them first would copy every row twice.
template <class State>
Datum combine_states(FunctionCallInfo fcinfo) {
  if (PG_ARGISNULL(0) && PG_ARGISNULL(1)) PG_RETURN_NULL();
  auto& state = aggregate_state<State>(fcinfo);
  if (!PG_ARGISNULL(1)) state.absorb(Detoasted(PG_GETARG_DATUM(1)).bytes());
  return PointerGetDatum(&state);
}

}  // namespace mmnl::pg
