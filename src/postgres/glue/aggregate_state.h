#pragma once

#include <memory_resource>

#include "base/bytes.h"
#include "postgres/glue/arguments.h"
#include "postgres/glue/results.h"
#include "summary/row_builder.h"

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
// it is constructed with, which lies just before it, and goes with the context, so its destructor need not
// run.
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

// A row's `times`, which follows the argument `last` if it is given. For a row to skip, such as one with a
// NULL from `first_required` on, it counts the reason and returns 0.
inline double times_of_row(FunctionCallInfo fcinfo, int first_required, int last, Tally& tally) {
  double times = 1;
  bool has_null = false;
  for (int argument = first_required; argument < PG_NARGS(); ++argument) has_null |= PG_ARGISNULL(argument);
  if (last + 1 < PG_NARGS() && !PG_ARGISNULL(last + 1)) check_times(times = PG_GETARG_FLOAT8(last + 1));
  if (!has_null && times > 0) [[likely]]
    return times;
  ++(has_null ? tally.skipped_null : tally.skipped_zero_times);
  return 0;
}

// The transition function of an mmnl_merge, for a State with merge(read(datum), times).
template <class State, class Read>
Datum merge_step(FunctionCallInfo fcinfo, const Read& read) {
  const bool has_times = PG_NARGS() > 2 && !PG_ARGISNULL(2);
  const double times = has_times ? PG_GETARG_FLOAT8(2) : 1;
  check_times(times);
  // A NULL value stands for no rows.
  if (PG_ARGISNULL(1) && PG_ARGISNULL(0)) PG_RETURN_NULL();
  if (PG_ARGISNULL(1)) return PG_GETARG_DATUM(0);

  auto& state = aggregate_state<State>(fcinfo);
  const auto value = read(PG_GETARG_DATUM(1));
  if (PG_NARGS() > 2 && !has_times) {
    state.tally += value.tally.all_skipped(&Tally::skipped_null);
  } else if (times == 0) {
    state.tally += value.tally.all_skipped(&Tally::skipped_zero_times);
  } else {
    state.merge(value, times);
  }
  return PointerGetDatum(&state);
}

// Whether the aggregate has no GROUP BY. Such a plan visits its state once, where a rescan of hashed groups
// would come back to theirs.
bool is_ungrouped(FunctionCallInfo fcinfo);

// A serial function, for a State with write(ByteWriter&).
template <class State>
Datum serialize_state(FunctionCallInfo fcinfo) {
  auto& state = aggregate_state<State>(fcinfo);
  const Datum bytes = make_varlena([&](const Allocate& allocate) {
    ByteWriter measured;
    state.write(measured);
    ByteWriter out(allocate(measured.size()));
    state.write(out);
  });
  // The leader of a parallel plan would otherwise hold its own part to the end, beside the whole.
  if (is_ungrouped(fcinfo)) {
    std::destroy_at(&state);
    new (&state) State(reinterpret_cast<AggregateMemory*>(&state) - 1);
  }
  return bytes;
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
