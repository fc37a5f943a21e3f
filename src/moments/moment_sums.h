#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "base/bytes.h"
#include "summary/panel.h"

namespace mmnl {

// The third moments of n items have about n^6 / 48 cells: 55 MB for 24.
inline constexpr size_t kMaxMomentItems = 24;

// Weights are fixed-point numbers, so that sums are exact and do not depend on their order.
using Weight = int64_t;
inline constexpr Weight kWeightOfOne = 1 << 20;
inline constexpr Weight kMaxWeight = Weight{1} << 62;

inline double respondents_in(Weight weight) { return static_cast<double>(weight) / kWeightOfOne; }

// n choose k, for k up to 6.
constexpr size_t choose(size_t n, size_t k) {
  size_t result = 1;
  for (size_t step = 0; step < k; ++step) result = result * (n - step) / (step + 1);
  return result;
}

// Pairs of items, and sets of such pairs, are numbered in colexicographic order. A new item then only
// appends.
constexpr size_t pair_number(size_t low, size_t high) { return choose(high, 2) + low; }

// An answer x to the pair (low, high) is 1 if low won, and -1 if high won. A cell belongs to a set of one,
// two or three pairs, and sums over the respondents who answered them all, independently.
struct MomentCell {
  Weight product = 0;  // of the answers, times the respondent's weight
  Weight shown = 0;    // the weights alone

  bool operator==(const MomentCell&) const = default;
};

// Running sums of the first three moments in pair space.
class MomentSums {
 public:
  explicit MomentSums(std::pmr::memory_resource* memory = std::pmr::new_delete_resource());

  [[nodiscard]] size_t items() const { return items_; }
  [[nodiscard]] size_t pairs() const { return choose(items_, 2); }
  // The weight of all respondents. No cell exceeds it.
  [[nodiscard]] Weight total() const { return total_; }
  // The weight of the rankings of this many items.
  [[nodiscard]] Weight rankings_of(size_t length) const { return rankings_[length]; }
  // The weight of the respondents who compared this item.
  [[nodiscard]] Weight appearances_of(Item item) const { return appearances_[item]; }
  // The cells for sets of `order` pairs.
  [[nodiscard]] std::span<const MomentCell> cells(size_t order) const { return cells_[order - 1]; }

  // Makes room for this many items in all, at most kMaxMomentItems.
  void grow(size_t items);

  // One respondent's pairs, each winner followed by its loser. A pair that they answered several times counts
  // once, with its mean answer.
  void add_pairs(std::span<const Item> pairs, double times);

  // Adds other sums, `times` times, whose item i is item numbers[i] here.
  void add(const MomentSums& other, std::span<const Item> numbers, double times);

  // The first moments: a row for each way in which a pair has ended, weighted by how often.
  [[nodiscard]] Panel outcomes() const;

  void write(ByteWriter& out) const;
  // Throws unless every later use of the sums is safe.
  static MomentSums read(ByteReader& in);

  bool operator==(const MomentSums&) const = default;

 private:
  friend class RankingSums;

  // Counts someone who compared these items, which may repeat, and returns their weight.
  Weight count_respondent(std::span<const Item> items, double times);
  // The cell of these distinct pairs, in any order.
  MomentCell& cell_of(std::span<size_t> pairs);

  size_t items_ = 0;
  Weight total_ = 0;
  std::array<Weight, kMaxMomentItems + 1> rankings_{};
  std::array<Weight, kMaxMomentItems> appearances_{};
  std::array<std::pmr::vector<MomentCell>, 3> cells_;
};

}  // namespace mmnl
