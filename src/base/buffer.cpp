#include "base/buffer.h"

#include <new>

#include "base/host.h"

namespace mmnl {
namespace {

size_t bulk_alignment(size_t bytes, size_t alignment) {
  return bytes >= kHugePage * 3 / 4 ? kHugePage : alignment;
}

}  // namespace

void* allocate_bulk(size_t bytes, size_t alignment) {
  alignment = bulk_alignment(bytes, alignment);
  bytes = (bytes + alignment - 1) / alignment * alignment;
  if (bytes >= kHugePage) require_memory(static_cast<double>(bytes), "the next step");
  void* block = ::operator new (bytes, std::align_val_t{alignment});
  prefer_huge_pages(block, bytes);
  return block;
}

void free_bulk(void* block, size_t bytes, size_t alignment) {
  ::operator delete (block, std::align_val_t{bulk_alignment(bytes, alignment)});
}

}  // namespace mmnl
