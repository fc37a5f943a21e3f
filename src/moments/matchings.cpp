#include "moments/matchings.h"

#include <algorithm>
#include <span>

namespace mmnl {
namespace {

// Each matching is kept in one spelling: pairs from low to high, in order of their low places.
bool is_canonical(std::span<const uint8_t> places) {
  for (size_t low = 0; low < places.size(); low += 2) {
    if (places[low] > places[low + 1] || (low > 0 && places[low - 2] > places[low])) return false;
  }
  return true;
}

size_t lehmer_code(std::span<const uint8_t> ranks) {
  size_t code = 0;
  for (size_t place = 0; place < ranks.size(); ++place) {
    code *= place + 1;
    for (const uint8_t earlier : ranks.first(place)) code += earlier < ranks[place] ? 1 : 0;
  }
  return code;
}

Matchings list_matchings(size_t order) {
  Matchings matchings;
  Matchings::Places places{0, 1, 2, 3, 4, 5};
  const std::span<uint8_t> used = std::span(places).first(2 * order);
  do {
    matchings.negatives.push_back(0);
    if (is_canonical(used)) matchings.all.push_back(places);
  } while (std::next_permutation(used.begin(), used.end()));

  const std::span<uint8_t> ranks = used;
  do {
    uint16_t& bits = matchings.negatives[lehmer_code(ranks)];
    for (size_t number = 0; number < matchings.all.size(); ++number) {
      const Matchings::Places& matching = matchings.all[number];
      for (size_t low = 0; low < ranks.size(); low += 2) {
        if (ranks[matching[low]] > ranks[matching[low + 1]]) bits ^= 1U << number;
      }
    }
  } while (std::next_permutation(ranks.begin(), ranks.end()));
  return matchings;
}

}  // namespace

const Matchings& Matchings::of_order(size_t order) {
  static const std::array lists{list_matchings(1), list_matchings(2), list_matchings(3)};
  return lists[order - 1];
}

}  // namespace mmnl
