#include "predict/lookup_table.h"

#include <sys/mman.h>

#include <memory>
#include <new>

namespace mmnl {
namespace {

class HugePages final : public std::pmr::memory_resource {
  static constexpr size_t kPage = size_t{2} << 20;

  // Smaller tables would waste more than they fill.
  static bool is_large(size_t bytes) { return bytes >= kPage / 2; }
  static size_t whole_pages(size_t bytes) { return (bytes + kPage - 1) / kPage * kPage; }

  void* do_allocate(size_t bytes, size_t /*alignment*/) override {
    if (!is_large(bytes)) return ::operator new(bytes);
    const size_t size = whole_pages(bytes);
    size_t room = size + kPage;
    void* const mapped = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    void* block = mapped;
    std::align(kPage, size, block, room);
    if (block != mapped) munmap(mapped, size + kPage - room);
    munmap(static_cast<char*>(block) + size, room - size);
    madvise(block, size, MADV_HUGEPAGE);
    return block;
  }

  void do_deallocate(void* block, size_t bytes, size_t /*alignment*/) override {
    if (is_large(bytes)) {
      munmap(block, whole_pages(bytes));
    } else {
      ::operator delete(block);
    }
  }

  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

}  // namespace

std::pmr::memory_resource* lookup_memory() {
  // Never destroyed: tables in static caches outlive any other static.
  static auto* const memory = new HugePages;
  return memory;
}

}  // namespace mmnl
