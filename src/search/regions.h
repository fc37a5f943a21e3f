#pragma once

#include <cstdint>
#include <vector>

#include "summary/panel.h"

namespace mmnl {

// Cuts the persons into regions, in each of which everybody sees much the same items, by recursive spectral
// bisection. A side with under `fewest` persons is left out. Where all see the same items, there is one
// region.
std::vector<std::vector<uint32_t>> find_regions(const Panel& panel, size_t fewest);

}  // namespace mmnl
