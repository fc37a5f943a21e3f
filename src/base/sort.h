#pragma once

#include <algorithm>
#include <array>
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

// Sorts up to N values below 2^31 - 1. Counting the smaller ones has no branch to mispredict, and goes in
// vectors.
template <size_t N>
void sort_few(uint32_t* values, size_t count) {
  using Quad __attribute__((vector_size(16))) = int32_t;
  Quad copy[N / 4];         // NOLINT(*-avoid-c-arrays)
  Quad places[N / 4] = {};  // NOLINT(*-avoid-c-arrays)
  const auto at = [&](size_t place) { return place < count ? static_cast<int32_t>(values[place]) : 0; };
  for (size_t quad = 0; quad < N / 4; ++quad)
    copy[quad] = Quad{at(4 * quad), at(4 * quad + 1), at(4 * quad + 2), at(4 * quad + 3)};
  // Of equal values, the earlier counts as smaller.
  for (int32_t other = 0; other < static_cast<int32_t>(count); ++other) {
    const auto value = static_cast<int32_t>(values[other]);
    for (int32_t quad = 0; quad < static_cast<int32_t>(N / 4); ++quad)
      places[quad] -= value + (other < Quad{0, 1, 2, 3} + 4 * quad) < copy[quad];
  }
  for (size_t place = 0; place < count; ++place)
    values[places[place / 4][place % 4]] = copy[place / 4][place % 4];
}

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
