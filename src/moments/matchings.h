#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace mmnl {

// The ways to pair off the places 0 to 2 order - 1, for an order of 1, 2 or 3: there are 1, 3 and 15.
struct Matchings {
  using Places = std::array<uint8_t, 6>;

  static const Matchings& of_order(size_t order);

  std::vector<Places> all;  // each as low, high, low, high, ...
  // For each way to rank the places, a bit for each matching whose answers multiply to -1. A ranking's number
  // is its Lehmer code: the digit of each place counts the earlier places that are ranked above it.
  std::vector<uint16_t> negatives;
};

}  // namespace mmnl
