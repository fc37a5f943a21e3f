#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace mmnl {

inline constexpr size_t kHugePage = size_t{2} << 20;

// Asks the kernel to back a large block with huge pages. Faulting it in 4 kB at a time costs more than
// filling it.
void prefer_huge_pages(void* block, size_t bytes);

// Large blocks are whole huge pages, which also spares random access its TLB misses.
void* allocate_bulk(size_t bytes, size_t alignment);
void free_bulk(void* block, size_t bytes, size_t alignment);

template <class T>
struct BulkAllocator : std::allocator<T> {
  BulkAllocator() = default;
  template <class U>
  BulkAllocator(const BulkAllocator<U>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  T* allocate(size_t count) { return static_cast<T*>(allocate_bulk(count * sizeof(T), alignof(T))); }
  void deallocate(T* block, size_t count) { free_bulk(block, count * sizeof(T), alignof(T)); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

// A vector for bulk data: resize() leaves the new elements uninitialised.
template <class T>
using Buffer = std::vector<T, BulkAllocator<T>>;

}  // namespace mmnl
