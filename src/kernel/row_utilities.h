#pragma once

#include <numeric>

#include "kernel/terms.h"

namespace mmnl {

// The utilities of a row with attributes: each alternative's item plus coefficients times attributes. A row
// without any needs none of this, and reads its items' exp(utility) straight from the Table.
template <class L>
class RowUtilities {
  using V = typename L::V;
  using T = typename L::Scalar;

 public:
  // `spread` is the range of the items' utilities. Attributes may take what it leaves of L's range.
  RowUtilities(Terms<L>& terms, size_t universe, double spread)
      : terms_(terms), first_feature_(universe + 1), reach_(static_cast<T>((L::kMaxSpread - spread) / 2)) {}

  // A table of exp(utility) for the row alone, whose cells are places(). Valid until the next row.
  Table<L> weights_of(Row row, Table<L> table) {
    const RowAttributes attributes = row.attributes();
    V* cells = terms_.memory.row_table.template hold<L>(2 * row.size());
    V highest = L::all(std::numeric_limits<T>::lowest());
    V negated_lowest = highest;
    for (size_t place = 0; place < row.size(); ++place) {
      poll_at(place);
      V sum{};
      for (size_t number = 0; number < attributes.numbers(); ++number)
        sum += table[first_feature_ + attributes.feature_of(number)] * T{attributes.value(place, number)};
      for (const Word level : attributes.levels_of(place)) {
        if (level != RowAttributes::kNoLevel) sum += table[first_feature_ + level];
      }
      cells[2 * place] = sum;
      highest = L::max(highest, sum);
      negated_lowest = L::max(negated_lowest, -sum);
    }
    widest_ = L::max(widest_, highest + negated_lowest);
    const V middle = (highest - negated_lowest) / 2;
    const V floor = L::all(-reach_);
    for (size_t place = 0; place < row.size(); ++place) {
      const V clamped = L::max(floor, -L::max(floor, middle - cells[2 * place]));
      cells[2 * place] = table[row.items()[place]] * L::exp(clamped);
    }
    return {cells};
  }

  std::span<const Item> places(size_t count) {
    std::vector<Item>& places = terms_.memory.places;
    while (places.size() < count) places.push_back(static_cast<Item>(places.size()));
    return {places.data(), count};
  }

  // The adjoint: turns the terms from `first` on, which are by place, into terms of items and features.
  void pull_back(Row row, size_t first) {
    const RowAttributes attributes = row.attributes();
    const size_t last = terms_.size;
    terms_.make_room(attributes.numbers() + (last - first) * attributes.levels());
    for (size_t number = 0; number < attributes.numbers(); ++number) {
      V gradient{};
      for (size_t term = first; term < last; ++term)
        gradient += terms_.gradients[term] * T{attributes.value(terms_.cells[term], number)};
      terms_.add(static_cast<Item>(first_feature_ + attributes.feature_of(number)), gradient,
                 terms_.with_diagonals ? diagonal_of(row, number, first, last) : V{});
    }
    for (size_t term = first; term < last; ++term) {
      for (const Word level : attributes.levels_of(terms_.cells[term])) {
        if (level == RowAttributes::kNoLevel) continue;
        terms_.add(static_cast<Item>(first_feature_ + level), terms_.gradients[term], terms_.diagonals[term]);
      }
      terms_.cells[term] = row.items()[terms_.cells[term]];
    }
  }

  // False if some row's utilities lay too far apart for L, and were clamped.
  [[nodiscard]] bool is_exact() const { return !any_above<L>(widest_, L::all(2 * reach_)); }

 private:
  // The number's variance over the alternatives, weighted by their diagonals. It is exact for a pair, and for
  // a pick among equals.
  [[nodiscard]] V diagonal_of(Row row, size_t number, size_t first, size_t last) const {
    const RowAttributes attributes = row.attributes();
    V total = L::all(std::numeric_limits<T>::min());
    V sum{};
    V squares{};
    for (size_t term = first; term < last; ++term) {
      const T value = attributes.value(terms_.cells[term], number) - attributes.value(0, number);
      const V weight = L::max(terms_.diagonals[term], V{});
      total += weight;
      sum += weight * value;
      squares += weight * (value * value);
    }
    return (squares - sum / total * sum) * (static_cast<T>(row.size()) / static_cast<T>(row.size() - 1));
  }

  Terms<L>& terms_;
  size_t first_feature_;
  T reach_;
  V widest_{};
};

}  // namespace mmnl
