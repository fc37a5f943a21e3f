#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/host.h"
#include "kernel/lanes.h"
#include "summary/row.h"

namespace mmnl {

// What rows read, for one vector of components. Its cells are exp(utility) for each item, then the sum of
// those, then each feature's coefficient. Every cell is followed by a free one, where a pass sums that cell's
// gradient: one cache miss fetches both.
template <class L>
struct Table {
  const typename L::V* cells;
  typename L::V operator[](size_t cell) const { return cells[2 * cell]; }
};

// The kernel's scratch memory, which outlives a pass.
struct TermMemory {
  Buffer<Item> cells;
  LaneMemory gradients;
  LaneMemory diagonals;
  size_t bytes = 0;  // of gradients, and of diagonals
  LaneMemory row_table;
  std::vector<Item> places;  // 0, 1, 2, ...
  std::vector<Item> everyone;
  std::vector<char> listed;

  // Makes room for `count` terms of `width` bytes, and keeps the first `kept`.
  void reserve(size_t count, size_t width, size_t kept);
  // A ballot's items, then all the others.
  const Item* spell_out(std::span<const Item> ballot, size_t universe);
};

// The derivatives of some rows' log-likelihood, as a list of terms: a cell of the Table, the gradient by its
// utility or coefficient, and minus the Hessian's diagonal. A cell may come many times. The caller weights
// the terms once it knows which component the person is in.
//
// A ballot touches every item, so it lists one term (g, d) for the cell of the sum instead. With
// s_i = w_i / sum(w), that stands for (s_i g, -s_i g - s_i^2 d) for every item i.
template <class L>
class Terms {
  using V = typename L::V;

 public:
  Terms(TermMemory& scratch, bool diagonals_wanted) : memory(scratch), with_diagonals(diagonals_wanted) {}

  void clear() {
    size = 0;
    room_ = std::min(room_, kTermsBetweenPolls);
  }

  void make_room(size_t terms) {
    if (size + terms <= room_) [[likely]]
      return;
    // Coming back here now and then is what lets one respondent with millions of rows be cancelled.
    poll();
    room_ = size + terms + std::min(size + 256, kTermsBetweenPolls);
    memory.reserve(room_, sizeof(V), size);
    cells = memory.cells.data();
    gradients = memory.gradients.as<L>();
    diagonals = memory.diagonals.as<L>();
  }

  void add(Item cell, V gradient, V diagonal) {
    cells[size] = cell;
    gradients[size] = gradient;
    diagonals[size++] = diagonal;
  }

  TermMemory& memory;
  bool with_diagonals;
  Item* cells = nullptr;
  V* gradients = nullptr;
  V* diagonals = nullptr;
  size_t size = 0;

 private:
  static constexpr size_t kTermsBetweenPolls = 16384;
  size_t room_ = 0;
};

}  // namespace mmnl
