#pragma once

#include <span>
#include <vector>

#include "inference/covariance.h"

namespace mmnl {

struct RankRange {
  uint32_t best = 0;
  uint32_t worst = 0;
};

// The range that each item's rank in one component keeps to with probability `level`, from joint draws of the
// utilities. `error` is laid out as they are. Items of other islands may lie anywhere.
std::vector<RankRange> rank_ranges(const Mixture& mixture, size_t component, const JointError& error,
                                   std::span<const uint32_t> islands, double level);

}  // namespace mmnl
