#pragma once

#include <array>
#include <vector>

#include "kernel/lanes.h"

namespace mmnl {

// Integrals over a person's taste take one draw to a lane, and a block of draws to a vector.
using DrawLanes = EightFloats;
using DrawBlock = DrawLanes::V;

inline double sum_of_lanes(DrawBlock block) { return DrawLanes::get(DrawLanes::sum_across(block), 0); }

inline constexpr size_t kDrawSets = 32;

// Fixed standard normal draws, in a few sets so that people's errors of integration cancel. Each draw comes
// with its negation.
class Draws {
 public:
  enum class Kind {
    balanced,     // a set's covariance is exactly the identity, so a normal posterior has no error at all
    unbiased,     // each draw is exactly normal, and together they are evenly spread
    independent,  // so any of the dimensions may be used alone
  };

  Draws(Kind kind, size_t dimensions, size_t blocks, size_t sets);

  [[nodiscard]] size_t blocks() const { return blocks_; }
  // One vector for each dimension.
  [[nodiscard]] const DrawBlock* block(size_t set, size_t index) const {
    return reinterpret_cast<const DrawBlock*>(&rows_[(set % sets_ * blocks_ + index) * dimensions_]);
  }

 private:
  struct alignas(sizeof(DrawBlock)) Row {
    std::array<float, DrawLanes::kCount> lanes;
  };

  size_t dimensions_;
  size_t blocks_;
  size_t sets_;
  std::vector<Row> rows_;
};

}  // namespace mmnl
