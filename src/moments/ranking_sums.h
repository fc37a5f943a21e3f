#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "moments/moment_sums.h"

namespace mmnl {

// Adds rankings to MomentSums. Only pairs that share no item are independent within a ranking, so the cells
// that it adds to are the perfect matchings of its subsets of 2, 4 and 6 items. They wait here subset by
// subset, where a subset's 1, 3 or 15 matchings and its count take one vector addition.
class RankingSums {
 public:
  explicit RankingSums(MomentSums& sums, std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : sums_(sums), memory_(memory) {}

  // Two or more distinct items, best first, for which the sums have room.
  void add(std::span<const Item> ranking, double times);

  // Moves what waits here into the sums' cells. Call it before reading them.
  void flush();

 private:
  // The lanes of each subset of 2, 4 and 6 items: its matchings, then its count.
  template <class Lane>
  using Waiting = std::array<std::pmr::vector<Lane>, 3>;

  template <class Lane>
  [[nodiscard]] Waiting<Lane> nothing_waiting() const {
    using Vector = std::pmr::vector<Lane>;
    return {Vector(memory_), Vector(memory_), Vector(memory_)};
  }
  template <class Lane>
  void add_to(Waiting<Lane>& waiting, std::span<const Item> ranking, Lane weight);
  template <class Lane>
  void flush(Waiting<Lane>& waiting, Weight unit);

  MomentSums& sums_;
  std::pmr::memory_resource* memory_;
  Waiting<int16_t> counted_ = nothing_waiting<int16_t>();  // narrow lanes, for rows that came once
  Waiting<Weight> weighted_ = nothing_waiting<Weight>();
  int16_t counted_rows_ = 0;
  std::pmr::vector<uint32_t> scratch_{memory_};
};

}  // namespace mmnl
