#pragma once

#include <cstddef>

namespace mmnl {

// Takes back prefer_huge_pages. The advice would otherwise stay with the addresses after the block is freed.
void forget_huge_pages(void* block, size_t bytes);

// Gives the kernel the pages of a large block that is about to be freed. malloc would keep them for as long
// as any later block lives, in a heap for each thread.
void release_pages(void* block, size_t bytes);

}  // namespace mmnl
