#pragma once

#include <cstddef>
#include <vector>

namespace mmnl {

using CostTable = std::vector<std::vector<double>>;

// The row for each column in the cheapest one-to-one assignment of a square table.
std::vector<size_t> cheapest_assignment(const CostTable& costs);

}  // namespace mmnl
