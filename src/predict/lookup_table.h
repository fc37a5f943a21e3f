#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace mmnl {

// Memory for tables that are read at random. A large one starts on a huge page of its own, so that a read
// costs one cache miss and no walk of the page tables. The heap's pages, once used, stay small.
std::pmr::memory_resource* lookup_memory();

// Construct it with lookup_memory().
template <class T>
using LookupTable = std::pmr::vector<T>;

}  // namespace mmnl
