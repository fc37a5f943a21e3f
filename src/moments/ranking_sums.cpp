#include "moments/ranking_sums.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/host.h"

namespace mmnl {
namespace {

// A subset's lanes: its matchings, then its count.
constexpr size_t quads_of(size_t order) { return order == 3 ? 4 : 1; }

// The perfect matchings of the places 0 to 2 Order - 1, and their products in each order of those places.
template <size_t Order>
struct Matchings {
  using Places = std::array<uint8_t, 2 * Order>;
  std::vector<Places> all;          // each as low, high, low, high, ...
  std::vector<uint16_t> negatives;  // by permutation number: a bit for each matching whose product is -1

  Matchings() {
    Places places;
    std::iota(places.begin(), places.end(), 0);
    std::vector<Places> permutations;
    do {
      permutations.push_back(places);
      if (is_canonical(places)) all.push_back(places);
    } while (std::next_permutation(places.begin(), places.end()));
    negatives.resize(permutations.size());
    for (const Places& ranks : permutations) {
      uint16_t& bits = negatives[number_of(ranks)];
      for (size_t lane = 0; lane < all.size(); ++lane) {
        for (size_t pair = 0; pair < Order; ++pair) {
          if (ranks[all[lane][2 * pair]] > ranks[all[lane][2 * pair + 1]]) bits ^= 1U << lane;
        }
      }
    }
  }

  static bool is_canonical(const Places& places) {
    for (size_t low = 0; low < places.size(); low += 2) {
      if (places[low] > places[low + 1] || (low > 0 && places[low - 2] > places[low])) return false;
    }
    return true;
  }

  // A Lehmer code: each digit counts the earlier places that are ranked above this one.
  static size_t number_of(const Places& ranks) {
    size_t number = 0;
    for (size_t place = 0; place < ranks.size(); ++place) {
      number = number * (place + 1) + std::count_if(ranks.begin(), ranks.begin() + place,
                                                    [&](uint8_t rank) { return rank < ranks[place]; });
    }
    return number;
  }

  static const Matchings& get() {
    static const Matchings instance;
    return instance;
  }
};

// Unlike std::popcount, this vectorises on every processor.
uint32_t count_bits(uint32_t bits) {
  bits -= (bits >> 1) & 0x555555;
  bits = (bits & 0x333333) + ((bits >> 2) & 0x333333);
  bits = (bits + (bits >> 4)) & 0x0F0F0F;
  return (bits + (bits >> 8) + (bits >> 16)) & 0xFF;
}

void add_lanes(std::array<Weight, 4>& sums, std::array<Weight, 4> terms) {
  for (size_t lane = 0; lane < terms.size(); ++lane) terms[lane] += sums[lane];
  sums = terms;
}

// The next larger number with as many bits set: the next subset in colexicographic order.
uint32_t next_subset(uint32_t members) {
  const uint32_t carried = members + (members & -members);
  return carried | ((members ^ carried) >> (std::countr_zero(members) + 2));
}

template <size_t Size>
constexpr auto kSubsetCounts = [] {
  std::array<uint32_t, kMaxMomentItems + 1> counts{};
  for (size_t items = 0; items < counts.size(); ++items) counts[items] = choose(items, Size);
  return counts;
}();

}  // namespace

RankingSums::RankingSums(MomentSums& sums, std::pmr::memory_resource* memory)
    : sums_(sums),
      waiting_{std::pmr::vector<Quad>(memory), std::pmr::vector<Quad>(memory),
               std::pmr::vector<Quad>(memory)},
      subsets_{std::pmr::vector<uint32_t>(memory), std::pmr::vector<uint32_t>(memory)} {}

void RankingSums::make_room(size_t length) {
  items_ = sums_.items();
  longest_ = std::max(longest_, length);
  for (size_t order = 1; order <= std::min<size_t>(3, longest_ / 2); ++order) {
    const size_t count = choose(items_, 2 * order) * quads_of(order);
    waiting_[order - 1].reserve(count);
    waiting_[order - 1].resize(count);
  }
  for (auto& subsets : subsets_) subsets.resize(3 * most_subsets());
}

size_t RankingSums::most_subsets() const { return choose(longest_, std::min<size_t>(6, longest_ / 2)); }

void RankingSums::set_weight(Weight weight) {
  for (size_t bits = 0; bits < signed_weights_.size(); ++bits) {
    for (size_t lane = 0; lane < 4; ++lane)
      signed_weights_[bits][lane] = (bits >> lane & 1) != 0 ? -weight : weight;
  }
}

void RankingSums::add(std::span<const Item> ranking, double times) {
  const Weight weight = scaled_weight(static_cast<Weight>(kWeightOfOne), times, sums_.total_);
  if (items_ < sums_.items() || longest_ < ranking.size()) make_room(ranking.size());
  if (weight != signed_weights_[0][0]) set_weight(weight);
  sums_.total_ += weight;
  sums_.rankings_[ranking.size()] += weight;

  std::array<uint32_t, kMaxMomentItems> ranked_above;
  uint32_t ranked = 0;
  for (const Item item : ranking) {
    ranked_above[item] = ranked;
    ranked |= 1U << item;
  }
  std::array<Item, kMaxMomentItems> sorted;
  for (size_t place = 0; ranked != 0; ranked &= ranked - 1) sorted[place++] = std::countr_zero(ranked);
  const size_t stride = most_subsets();
  subsets_[0][0] = subsets_[0][stride] = subsets_[0][2 * stride] = 0;  // the empty set
  add_subsets<1>({sorted.data(), ranking.size()}, ranked_above.data(), stride);
}

// In colexicographic order, the subsets whose last item is at some place are a prefix of those one smaller,
// each with that item added.
template <size_t Size>
void RankingSums::add_subsets(std::span<const Item> sorted, const uint32_t* ranked_above, size_t stride) {
  if (Size > sorted.size()) return;
  const uint32_t* const smaller = subsets_[(Size - 1) % 2].data();
  uint32_t* const subsets = subsets_[Size % 2].data();
  for (size_t place = Size - 1; place < sorted.size(); ++place) {
    const Item item = sorted[place];
    const uint32_t above = ranked_above[item];
    const size_t count = kSubsetCounts<Size - 1>[place];
    uint32_t* const larger = subsets + kSubsetCounts<Size>[place];
#pragma GCC ivdep
    for (size_t subset = 0; subset < count; ++subset) {
      larger[subset] = smaller[subset] | 1U << item;
      larger[stride + subset] =
          smaller[stride + subset] * uint32_t{Size} + count_bits(smaller[subset] & above);
      larger[2 * stride + subset] = smaller[2 * stride + subset] + kSubsetCounts<Size>[item];
    }
  }
  if constexpr (Size % 2 == 0) {
    constexpr size_t kQuads = quads_of(Size / 2);
    const uint16_t* const negatives = Matchings<Size / 2>::get().negatives.data();
    Quad* const waiting = waiting_[Size / 2 - 1].data();
    const size_t count = kSubsetCounts<Size>[sorted.size()];
    for (size_t subset = 0; subset < count; ++subset) {
      const uint32_t bits = negatives[subsets[stride + subset]];
      Quad* const lanes = waiting + subsets[2 * stride + subset] * kQuads;
      for (size_t quad = 0; quad < kQuads; ++quad)
        add_lanes(lanes[quad], signed_weights_[bits >> 4 * quad & 15]);
    }
  }
  if constexpr (Size < 6) add_subsets<Size + 1>(sorted, ranked_above, stride);
}

void RankingSums::flush() {
  flush_order<1>();
  flush_order<2>();
  flush_order<3>();
}

template <size_t Order>
void RankingSums::flush_order() {
  const auto& matchings = Matchings<Order>::get().all;
  auto& waiting = waiting_[Order - 1];
  uint32_t members = (1U << 2 * Order) - 1;
  for (size_t first = 0; first < waiting.size(); first += quads_of(Order), members = next_subset(members)) {
    poll_at(first / quads_of(Order));
    const auto lane_at = [&](size_t lane) { return waiting[first + lane / 4][lane % 4]; };
    const Weight shown = lane_at(matchings.size());
    if (shown == 0) continue;
    std::array<size_t, 2 * Order> items;
    for (uint32_t rest = members, place = 0; rest != 0; rest &= rest - 1)
      items[place++] = std::countr_zero(rest);
    for (size_t lane = 0; lane < matchings.size(); ++lane) {
      std::array<size_t, Order> pairs;
      for (size_t pair = 0; pair < Order; ++pair) {
        pairs[pair] = pair_number(items[matchings[lane][2 * pair]], items[matchings[lane][2 * pair + 1]]);
      }
      MomentCell& cell = sums_.cell_of(pairs);
      cell.product += lane_at(lane);
      cell.shown += shown;
    }
    std::fill_n(&waiting[first], quads_of(Order), Quad{});
  }
}

}  // namespace mmnl
