#include "base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"

namespace mmnl {
namespace {

// Advises on the pages of this size that lie wholly in the block.
void advise(void* block, size_t bytes, size_t page, int advice) {
  if (std::align(page, page, block, bytes) != nullptr) madvise(block, bytes / page * page, advice);
}

}  // namespace

void prefer_huge_pages(void* block, size_t bytes) { advise(block, bytes, kHugePage, MADV_HUGEPAGE); }

void forget_huge_pages(void* block, size_t bytes) { advise(block, bytes, kHugePage, MADV_NOHUGEPAGE); }

void release_pages(void* block, size_t bytes) {
  if (bytes < kHugePage / 8) return;
  forget_huge_pages(block, bytes);
  advise(block, bytes, sysconf(_SC_PAGESIZE), MADV_DONTNEED);
}

}  // namespace mmnl
