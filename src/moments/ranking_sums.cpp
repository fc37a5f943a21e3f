#include "moments/ranking_sums.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/host.h"
#include "base/vectorised.h"
#include "moments/matchings.h"

namespace mmnl {
namespace {

constexpr size_t lanes_of(size_t order) { return order == 3 ? 16 : 4; }

constexpr auto kSubsetCounts = [] {
  std::array<std::array<uint32_t, kMaxMomentItems + 1>, 7> counts{};
  for (size_t size = 0; size < counts.size(); ++size) {
    for (size_t items = 0; items <= kMaxMomentItems; ++items) counts[size][items] = choose(items, size);
  }
  return counts;
}();

template <class T, size_t Count>
struct Pack {
  using Vector __attribute__((vector_size(Count * sizeof(T)))) = T;
  static Vector load(const T* source) {
    Vector lanes;
    std::memcpy(&lanes, source, sizeof lanes);
    return lanes;
  }
  static void store(T* target, Vector lanes) { std::memcpy(target, &lanes, sizeof lanes); }
};

// Lists the subsets of a ranking's items, one size after another, in colexicographic order. There, the
// subsets that end in some item are a prefix of those one smaller, each with that item added.
class Subsets {
 public:
  Subsets(std::span<const Item> ranking, std::pmr::vector<uint32_t>& scratch)
      : length_(ranking.size()), stride_(kSubsetCounts[std::min<size_t>(6, length_ / 2)][length_] + kStep) {
    for (const Item item : ranking) {
      ranked_above_[item] = items_;
      items_ |= 1U << item;
    }
    if (scratch.size() < 6 * stride_) scratch.resize(6 * stride_);
    members_ = scratch.data();
    spare_ = members_ + 3 * stride_;
    members_[0] = members_[stride_] = members_[2 * stride_] = 0;  // the empty set
  }

  [[nodiscard]] size_t count(size_t size) const { return kSubsetCounts[size][length_]; }
  // The Lehmer code of each subset's ranking, and its number among the subsets of all items.
  [[nodiscard]] const uint32_t* codes() const { return members_ + stride_; }
  [[nodiscard]] const uint32_t* numbers() const { return members_ + 2 * stride_; }

  template <uint32_t Size>
  void grow_to() {
    const size_t stride = stride_;
    const uint32_t* const smaller = members_;
    size_t place = 0;
    for (uint32_t rest = items_; rest != 0; rest &= rest - 1, ++place) {
      const int item = std::countr_zero(rest);
      const uint32_t above = ranked_above_[item];
      uint32_t* const larger = spare_ + kSubsetCounts[Size][place];
      // A last step may run over, into what the next item overwrites.
      for (size_t first = 0; first < kSubsetCounts[Size - 1][place]; first += kStep) {
        const auto members = Step::load(smaller + first);
        Step::store(larger + first, members | 1U << item);
        Step::store(larger + stride + first,
                    Step::load(smaller + stride + first) * Size + count_bits(members & above));
        Step::store(larger + 2 * stride + first,
                    Step::load(smaller + 2 * stride + first) + kSubsetCounts[Size][item]);
      }
    }
    std::swap(members_, spare_);
  }

 private:
  static constexpr size_t kStep = 8;
  using Step = Pack<uint32_t, kStep>;

  // For at most 7 bits.
  static Step::Vector count_bits(Step::Vector bits) {
    bits -= (bits >> 1) & 0x555555;
    bits = (bits & 0x333333) + ((bits >> 2) & 0x333333);
    return (bits * 0x11111111) >> 28;
  }

  size_t length_;
  size_t stride_;
  uint32_t items_ = 0;  // a bit for each, as in all sets here
  std::array<uint32_t, kMaxMomentItems> ranked_above_{};
  uint32_t* members_;
  uint32_t* spare_;
};

// Adds a weight to a subset's lanes, negated in those whose bit is set.
template <class Lane>
class SignedAdder {
 public:
  explicit SignedAdder(Lane weight) {
    for (size_t bits = 0; bits < quads_.size(); ++bits) {
      for (size_t lane = 0; lane < 4; ++lane) quads_[bits][lane] = (bits >> lane & 1) != 0 ? -weight : weight;
    }
  }

  template <size_t Count>
  void add(Lane* lanes, uint16_t bits) const {
    if constexpr (sizeof(Lane) == 2 && Count == 16) {  // narrow lanes take only a weight of 1
      using All = Pack<Lane, 16>;
      constexpr
          typename All::Vector kBits{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 0};
      All::store(lanes, All::load(lanes) + (((kBits & static_cast<Lane>(bits)) > 0) | 1));
    } else {
      using Quad = Pack<Lane, 4>;
      for (size_t first = 0; first < Count; first += 4) {
        Quad::store(lanes + first, Quad::load(lanes + first) + Quad::load(quads_[bits >> first & 15].data()));
      }
    }
  }

 private:
  std::array<std::array<Lane, 4>, 16> quads_;
};

template <uint32_t Order, class Lane>
void add_order(Subsets& subsets, const SignedAdder<Lane>& adder, const uint16_t* negatives, Lane* waiting) {
  const size_t count = subsets.count(size_t{2} * Order);
  if (count == 0) return;
  subsets.grow_to<2 * Order - 1>();
  subsets.grow_to<2 * Order>();
  const uint32_t* const codes = subsets.codes();
  const uint32_t* const numbers = subsets.numbers();
  for (size_t subset = 0; subset < count; ++subset) {
    adder.template add<lanes_of(Order)>(waiting + numbers[subset] * lanes_of(Order),
                                        negatives[codes[subset]]);
  }
}

// The next larger number with as many bits set: the next subset in colexicographic order.
uint32_t next_subset(uint32_t members) {
  const uint32_t carried = members + (members & -members);
  return carried | ((members ^ carried) >> (std::countr_zero(members) + 2));
}

}  // namespace

void RankingSums::add(std::span<const Item> ranking, double times) {
  const Weight weight = sums_.count_respondent(ranking, times);
  sums_.rankings_[ranking.size()] += weight;
  if (times != 1) return add_to(weighted_, ranking, weight);
  add_to<int16_t>(counted_, ranking, 1);
  if (++counted_rows_ == INT16_MAX) {
    flush(counted_, kWeightOfOne);
    counted_rows_ = 0;
  }
}

template <class Lane>
void RankingSums::add_to(Waiting<Lane>& waiting, std::span<const Item> ranking, Lane weight) {
  std::array<const uint16_t*, 3> negatives{};
  for (size_t order = 1; order <= std::min<size_t>(3, ranking.size() / 2); ++order) {
    negatives[order - 1] = Matchings::of_order(order).negatives.data();
    const size_t lanes = kSubsetCounts[2 * order][sums_.items()] * lanes_of(order);
    waiting[order - 1].reserve(lanes);
    waiting[order - 1].resize(lanes);
  }
  Subsets subsets(ranking, scratch_);
  vectorised([&] {
    const SignedAdder<Lane> adder(weight);
    add_order<1>(subsets, adder, negatives[0], waiting[0].data());
    add_order<2>(subsets, adder, negatives[1], waiting[1].data());
    add_order<3>(subsets, adder, negatives[2], waiting[2].data());
  });
}

void RankingSums::flush() {
  flush(counted_, kWeightOfOne);
  flush(weighted_, 1);
  counted_rows_ = 0;
}

template <class Lane>
void RankingSums::flush(Waiting<Lane>& waiting, Weight unit) {
  for (size_t order = 1; order <= 3; ++order) {
    const std::vector<Matchings::Places>& matchings = Matchings::of_order(order).all;
    uint32_t members = (1U << 2 * order) - 1;
    for (size_t subset = 0; subset < waiting[order - 1].size() / lanes_of(order);
         ++subset, members = next_subset(members)) {
      poll_at(subset);
      Lane* const lanes = &waiting[order - 1][subset * lanes_of(order)];
      const Weight shown = lanes[matchings.size()] * unit;
      if (shown == 0) continue;
      std::array<size_t, 6> items{};
      for (uint32_t rest = members, place = 0; rest != 0; rest &= rest - 1)
        items[place++] = std::countr_zero(rest);
      for (size_t lane = 0; lane < matchings.size(); ++lane) {
        std::array<size_t, 3> pairs{};
        for (size_t pair = 0; pair < order; ++pair) {
          pairs[pair] = pair_number(items[matchings[lane][2 * pair]], items[matchings[lane][2 * pair + 1]]);
        }
        MomentCell& cell = sums_.cell_of(std::span(pairs).first(order));
        cell.product += lanes[lane] * unit;
        cell.shown += shown;
      }
      std::fill_n(lanes, lanes_of(order), 0);
    }
  }
}

}  // namespace mmnl
