#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "base/matrix.h"

namespace mmnl {

// A few neighbouring columns of a matrix's row. The fixed width keeps them in vector registers.
template <size_t Width>
struct Columns {
  std::array<double, Width> values{};

  static Columns load(const double* source) {
    Columns lanes;
    for (size_t lane = 0; lane < Width; ++lane) lanes.values[lane] = source[lane];
    return lanes;
  }
  void store(double* target) const {
    for (size_t lane = 0; lane < Width; ++lane) target[lane] = values[lane];
  }
  void add(double factor, const Columns& other) {
    for (size_t lane = 0; lane < Width; ++lane) values[lane] += factor * other.values[lane];
  }
  void add_to(double* target, double factor = 1) const {
    Columns sum = load(target);
    sum.add(factor, *this);
    sum.store(target);
  }
  Columns operator*(Columns other) const {
    for (size_t lane = 0; lane < Width; ++lane) other.values[lane] *= values[lane];
    return other;
  }
};

// Covers the columns with blocks, and calls visit(Columns<width>(), first column) for each. The last block
// may reach past the end.
template <class Visit>
void for_each_block(size_t columns, const Visit& visit) {
  for (size_t first = 0; first < columns; first += 8) {
    if (columns - first > 4) {
      visit(Columns<8>(), first);
    } else if (columns - first > 1) {
      visit(Columns<4>(), first);
    } else {
      visit(Columns<1>(), first);
    }
  }
}

// The columns that those blocks cover.
inline size_t padded_width(size_t columns) {
  size_t width = 0;
  for_each_block(columns, [&](auto lanes, size_t first) { width = first + lanes.values.size(); });
  return width;
}

}  // namespace mmnl
