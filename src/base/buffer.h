#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace mmnl {

// Asks the kernel to back a large block with huge pages. Faulting it in 4 kB at a time costs more than
// filling it.
void prefer_huge_pages(void* block, size_t bytes);

template <class T>
struct BulkAllocator : std::allocator<T> {
  BulkAllocator() = default;
  template <class U>
  BulkAllocator(const BulkAllocator<U>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  T* allocate(size_t count) {
    T* block = std::allocator<T>::allocate(count);
    prefer_huge_pages(block, count * sizeof(T));
    return block;
  }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

// A vector for bulk data: resize() leaves the new elements uninitialised.
template <class T>
using Buffer = std::vector<T, BulkAllocator<T>>;

}  // namespace mmnl
