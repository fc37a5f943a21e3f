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
  explicit RankingSums(MomentSums& sums, std::pmr::memory_resource* memory = std::pmr::new_delete_resource());

  // Two or more distinct items, best first, for which the sums have room.
  void add(std::span<const Item> ranking, double times);

  // Moves what waits here into the sums' cells. Call it before reading them.
  void flush();

 private:
  using Quad = std::array<Weight, 4>;

  void make_room(size_t length);
  [[nodiscard]] size_t most_subsets() const;
  void set_weight(Weight weight);
  template <size_t Size>
  void add_subsets(std::span<const Item> sorted, const uint32_t* ranked_above, size_t stride);
  template <size_t Order>
  void flush_order();

  MomentSums& sums_;
  std::array<std::pmr::vector<Quad>, 3> waiting_;
  // The ranking's subsets of an even and of an odd size, each in three arrays of most_subsets(): their
  // members as bits, the number of the permutation that ranks them, and their number among the subsets of all
  // items.
  std::array<std::pmr::vector<uint32_t>, 2> subsets_;
  std::array<Quad, 16> signed_weights_{};  // the weight in four lanes, negated in those whose bit is set
  size_t items_ = 0;
  size_t longest_ = 0;
};

}  // namespace mmnl
