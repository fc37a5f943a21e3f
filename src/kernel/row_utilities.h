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
    V* cells = terms_.memory.row_table.template hold<L>(2 * row.size() + attributes.numbers());
    in_groups(row.size(),
              [&]<size_t Count>(size_t first) { add_numbers<Count>(attributes, table, first, cells); });
    V highest = L::all(std::numeric_limits<T>::lowest());
    V negated_lowest = highest;
    const size_t size = row.size();
    const size_t levels = attributes.levels();
    const Word* level = attributes.levels_of(0).data();
    for (size_t place = 0; place < size; ++place) {
      V sum = cells[2 * place];
      for (const Word* end = level + levels; level != end; ++level) {
        if (*level != RowAttributes::kNoLevel) sum += table[first_feature_ + *level];
      }
      cells[2 * place] = sum;
      highest = L::max(highest, sum);
      negated_lowest = L::max(negated_lowest, -sum);
    }
    widest_ = L::max(widest_, highest + negated_lowest);
    const V middle = (highest - negated_lowest) / 2;
    const Item* items = row.items().data();
    const V floor = L::all(-reach_);
    for (size_t place = 0; place < size; ++place) {
      const V clamped = L::max(floor, -L::max(floor, middle - cells[2 * place]));
      cells[2 * place] = table[items[place]] * L::exp(clamped);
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
    const size_t numbers = attributes.numbers();
    const size_t levels = attributes.levels();
    terms_.make_room(numbers + (last - first) * levels);
    Item* cells = terms_.cells;
    sum_values<1>(attributes, first, last, terms_.gradients, terms_.gradients + last);
    if (terms_.with_diagonals) find_diagonals(row, first, last);
    for (size_t number = 0; number < numbers; ++number)
      cells[last + number] = static_cast<Item>(first_feature_ + attributes.feature_of(number));
    terms_.size += numbers;
    for (size_t term = first; term < last && levels > 0; ++term) {
      for (const Word level : attributes.levels_of(cells[term])) {
        if (level == RowAttributes::kNoLevel) continue;
        terms_.add(static_cast<Item>(first_feature_ + level), terms_.gradients[term], terms_.diagonals[term]);
      }
    }
    const Item* items = row.items().data();
    for (size_t term = first; term < last; ++term) cells[term] = items[cells[term]];
  }

  // False if some row's utilities lay too far apart for L, and were clamped.
  [[nodiscard]] bool is_exact() const { return !any_above<L>(widest_, L::all(2 * reach_)); }

 private:
  // Calls work<Count>(first) on groups of 2 to 5 that make up `size`. A group's sums stay in registers, and
  // do not wait for each other.
  template <class Work>
  static void in_groups(size_t size, const Work& work) {
    size_t first = 0;
    for (; size - first > 5; first += 4) {
      poll_at(first / 4);
      work.template operator()<4>(first);
    }
    switch (size - first) {
      case 2:
        return work.template operator()<2>(first);
      case 3:
        return work.template operator()<3>(first);
      case 4:
        return work.template operator()<4>(first);
      default:
        return work.template operator()<5>(first);
    }
  }

  static T value_at(const Word* word) {
    float value;
    std::memcpy(&value, word, sizeof value);
    return T{value};
  }

  template <size_t Count>
  void add_numbers(RowAttributes attributes, Table<L> table, size_t first, V* cells) const {
    const size_t numbers = attributes.numbers();
    const Table<L> coefficients{table.cells + 2 * first_feature_};
    const Word* values = attributes.values_of(first);
    V sums[Count] = {};  // NOLINT(*-avoid-c-arrays)
    for (size_t number = 0; number < numbers; ++number) {
      const V coefficient = coefficients[attributes.feature_of(number)];
#pragma GCC unroll 5
      for (size_t index = 0; index < Count; ++index)
        sums[index] += coefficient * value_at(values + index * numbers + number);
    }
#pragma GCC unroll 5
    for (size_t index = 0; index < Count; ++index) cells[2 * (first + index)] = sums[index];
  }

  // For each number, the sum over these terms of weight * value ^ Power.
  template <int Power>
  void sum_values(RowAttributes attributes, size_t first, size_t last, const V* weights, V* sums) const {
    const size_t numbers = attributes.numbers();
    in_groups(last - first, [&]<size_t Count>(size_t done) {
      V own[Count];                           // NOLINT(*-avoid-c-arrays)
      std::array<const Word*, Count> values;  // NOLINT(*-member-init)
#pragma GCC unroll 5
      for (size_t index = 0; index < Count; ++index) {
        own[index] = weights[first + done + index];
        values[index] = attributes.values_of(terms_.cells[first + done + index]);
      }
      for (size_t number = 0; number < numbers; ++number) {
        V sum = done == 0 ? V{} : sums[number];
#pragma GCC unroll 5
        for (size_t index = 0; index < Count; ++index) {
          const T value = value_at(values[index] + number);
          sum += Power == 1 ? own[index] * value : own[index] * value * value;
        }
        sums[number] = sum;
      }
    });
  }

  // Each number's variance over the alternatives, weighted by their diagonals. It is exact for a pair, and
  // for a pick among equals.
  void find_diagonals(Row row, size_t first, size_t last) {
    const RowAttributes attributes = row.attributes();
    V* diagonals = terms_.diagonals;
    V total = L::all(std::numeric_limits<T>::min());
    for (size_t term = first; term < last; ++term) total += diagonals[term] = L::max(diagonals[term], V{});
    V* sums = terms_.memory.row_table.template as<L>();
    V* squares = diagonals + last;
    sum_values<1>(attributes, first, last, diagonals, sums);
    sum_values<2>(attributes, first, last, diagonals, squares);
    const V inverse = 1 / total;
    const T correction = static_cast<T>(row.size()) / static_cast<T>(row.size() - 1);
    for (size_t number = 0, numbers = attributes.numbers(); number < numbers; ++number)
      squares[number] = (squares[number] - sums[number] * inverse * sums[number]) * correction;
  }

  Terms<L>& terms_;
  size_t first_feature_;
  T reach_;
  V widest_{};
};

}  // namespace mmnl
