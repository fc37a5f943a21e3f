// Counts what this library takes from the heap, so that mmnl.max_memory holds where an estimate is low or
// missing. The linker's --wrap sends the library's calls here, Eigen's too, and nobody else's.
//
// No allocation is refused, since some destructors allocate. The next poll ends a call that holds too much.

#include <malloc.h>

#include "base/buffer.h"
#include "base/host.h"
#include "base/pages.h"

namespace {

// A sixteenth more covers the gaps that freed small blocks leave, and what is taken between two polls.
ptrdiff_t charge_for(size_t bytes) { return static_cast<ptrdiff_t>(bytes + bytes / 16); }

void* taken(void* block) {
  const size_t bytes = malloc_usable_size(block);
  mmnl::count_memory(charge_for(bytes));
  // Nothing polls while a container fills, copies or frees a large block, so make that quick.
  mmnl::prefer_huge_pages(block, bytes);
  return block;
}

void* given_up(void* block, void (*treat_pages)(void*, size_t) = mmnl::release_pages) {
  const size_t bytes = malloc_usable_size(block);
  mmnl::count_memory(-charge_for(bytes));
  treat_pages(block, bytes);
  return block;
}

}  // namespace

// The Makefile finds the symbols to wrap in the uses of this macro.
#define MMNL_WRAP(symbol, Result, parameters, ...) \
  extern "C" Result __real_##symbol parameters;    \
  extern "C" [[gnu::visibility("hidden")]] Result __wrap_##symbol parameters { return __VA_ARGS__; }

// NOLINTBEGIN(*-reserved-identifier,readability-identifier-naming)
// clang-format off
MMNL_WRAP(malloc, void*, (size_t bytes), taken(__real_malloc(bytes)))
MMNL_WRAP(calloc, void*, (size_t count, size_t each), taken(__real_calloc(count, each)))
MMNL_WRAP(realloc, void*, (void* old, size_t bytes), taken(__real_realloc(given_up(old, mmnl::forget_huge_pages), bytes)))
MMNL_WRAP(free, void, (void* block), __real_free(given_up(block)))

// operator new: plain, for an array, nothrow and aligned.
MMNL_WRAP(_Znwm, void*, (size_t bytes), taken(__real__Znwm(bytes)))
MMNL_WRAP(_Znam, void*, (size_t bytes), taken(__real__Znam(bytes)))
MMNL_WRAP(_ZnwmRKSt9nothrow_t, void*, (size_t bytes, const void* tag),
          taken(__real__ZnwmRKSt9nothrow_t(bytes, tag)))
MMNL_WRAP(_ZnwmSt11align_val_t, void*, (size_t bytes, size_t alignment),
          taken(__real__ZnwmSt11align_val_t(bytes, alignment)))

// operator delete: plain, for an array and aligned, each without and with the size.
MMNL_WRAP(_ZdlPv, void, (void* block), __real__ZdlPv(given_up(block)))
MMNL_WRAP(_ZdlPvm, void, (void* block, size_t bytes), __real__ZdlPvm(given_up(block), bytes))
MMNL_WRAP(_ZdaPv, void, (void* block), __real__ZdaPv(given_up(block)))
MMNL_WRAP(_ZdaPvm, void, (void* block, size_t bytes), __real__ZdaPvm(given_up(block), bytes))
MMNL_WRAP(_ZdlPvSt11align_val_t, void, (void* block, size_t alignment),
          __real__ZdlPvSt11align_val_t(given_up(block), alignment))
MMNL_WRAP(_ZdlPvmSt11align_val_t, void, (void* block, size_t bytes, size_t alignment),
          __real__ZdlPvmSt11align_val_t(given_up(block), bytes, alignment))
// clang-format on
// NOLINTEND(*-reserved-identifier,readability-identifier-naming)
