#include "base/buffer.h"

#include <sys/mman.h>

namespace mmnl {

void prefer_huge_pages(void* block, size_t bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes < 2 * kHugePage) return;
  std::align(kHugePage, kHugePage, block, bytes);
  madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace mmnl
