#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>

#include "base/host.h"

namespace mmnl {

// The first bits of a record's place in an order, and which record it is.
struct Keyed {
  uint64_t key;
  uint32_t index;
};

// A key that sorts as the number does, downwards.
inline uint64_t falling_key(double value) {
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return value < 0 ? bits : ~bits & (UINT64_MAX >> 1);
}

// Sorts by key in linear time, polling as it goes: std::sort cannot be cancelled, and takes four times as
// long.
void sort_by_key(std::span<Keyed> records);

// std::sort for a list that is usually short, but can be cancelled when it is not.
template <class Iterator, class Less = std::less<>>
void sort_polling(Iterator first, Iterator last, const Less& less = {}) {
  size_t comparisons = 0;
  std::sort(first, last, [&](const auto& a, const auto& b) {
    poll_at(comparisons++);
    return less(a, b);
  });
}

// Calls visit(records) for each run of equal keys.
template <class Visit>
void for_each_run(std::span<Keyed> sorted, const Visit& visit) {
  for (size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
    poll_at(begin);
    while (++end < sorted.size() && sorted[end].key == sorted[begin].key) {
    }
    visit(sorted.subspan(begin, end - begin));
  }
}

// Sorts by key, and records with equal keys by less(index, index).
template <class Less>
void sort_keyed(std::span<Keyed> records, const Less& less) {
  sort_by_key(records);
  size_t comparisons = 0;
  for_each_run(records, [&](std::span<Keyed> run) {
    if (run.size() == 1) return;
    std::sort(run.begin(), run.end(), [&](const Keyed& a, const Keyed& b) {
      poll_at(comparisons++);
      return less(a.index, b.index);
    });
  });
}

}  // namespace mmnl
