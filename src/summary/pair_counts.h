#pragma once

#include <array>
#include <bit>
#include <memory_resource>
#include <utility>
#include <vector>

#include "base/host.h"
#include "summary/row.h"

namespace mmnl {

// Anonymous wins and draws among few items, counted in a square table. That is several times quicker than
// hashing each as a pattern.
class PairCounts {
 public:
  explicit PairCounts(std::pmr::memory_resource* memory) : counts_(memory) {}

  // Counts the row once, if it has a cell.
  bool add(Row row) {
    const bool is_draw = row.header() == kMatchHeader && row.value() == 0.5;
    if (!is_draw && row.header() != Row::kPairHeader) return false;
    const std::span<const Item> sides = row.items();
    if ((sides[0] | sides[1]) >= side_) {
      ++turned_away_;
      return false;
    }
    uint32_t& count = counts_[2 * (sides[0] * side_ + sides[1]) + (is_draw ? 1 : 0)];
    return count != UINT32_MAX && ++count > 0;
  }

  // Whether enough pairs have come to pay for a table of so many items.
  [[nodiscard]] bool should_grow(size_t items) const {
    constexpr size_t kMostItems = 1024;
    return items > side_ && items <= kMostItems && turned_away_ > items * items;
  }
  // It must be empty.
  void grow(size_t items) {
    counts_.assign(2 * std::bit_ceil(items) * std::bit_ceil(items), 0);
    side_ = std::bit_ceil(items);
  }

  // Calls take(row, count) for each row that it holds, and forgets them.
  template <class Take>
  void empty_into(const Take& take) {
    const auto half = std::bit_cast<std::array<Word, 2>>(0.5);
    for (size_t cell = 0; cell < counts_.size(); ++cell) {
      poll_at(cell);
      if (counts_[cell] == 0) continue;
      const std::array<Word, 5> words{cell % 2 == 1 ? kMatchHeader : Row::kPairHeader,
                                      static_cast<Item>(cell / 2 / side_),
                                      static_cast<Item>(cell / 2 % side_), half[0], half[1]};
      take(Row(words.data()), std::exchange(counts_[cell], 0));
    }
  }

 private:
  static constexpr Word kMatchHeader = Row::make_header(Form::match, 2);

  std::pmr::vector<uint32_t> counts_;
  size_t side_ = 0;  // a power of two
  size_t turned_away_ = 0;
};

}  // namespace mmnl
