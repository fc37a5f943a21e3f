#include "moments/moment_sums.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/host.h"

namespace mmnl {
namespace {

constexpr size_t kMaxPairs = choose(kMaxMomentItems, 2);

void require_room(size_t items) {
  require_memory(static_cast<double>(choose(choose(items, 2), 3) * sizeof(MomentCell)),
                 concat("holding the moments of ", items, " items"));
}

// Whole factors are exact, so that `times` equals repetition.
Weight multiplied(Weight weight, double factor) {
  const auto whole = static_cast<Weight>(factor);
  if (static_cast<double>(whole) == factor) return weight * whole;
  return std::llround(static_cast<double>(weight) * factor);
}

// Calls visit(cell number, places) for each set of one, two and three places below `count`, where
// numbers(place) is the number of the pair there. The numbers rise.
template <class Numbers, class Visit>
void for_each_set(size_t count, const Numbers& numbers, const Visit& visit) {
  for (size_t c = 0; c < count; ++c) {
    if (c >= 32) poll();
    visit(numbers(c), std::array{c});
    for (size_t b = 0; b < c; ++b) {
      visit(choose(numbers(c), 2) + numbers(b), std::array{b, c});
      const size_t run = choose(numbers(c), 3) + choose(numbers(b), 2);
      for (size_t a = 0; a < b; ++a) visit(run + numbers(a), std::array{a, b, c});
    }
  }
}

// `weight` times a factor. Throws if that and `total` together reach kMaxWeight.
Weight scaled_weight(Weight weight, double factor, Weight total) {
  const auto limit = static_cast<double>(kMaxWeight);
  if (factor <= limit && static_cast<double>(weight) * factor <= limit) {
    const Weight scaled = multiplied(weight, factor);
    if (scaled < kMaxWeight - total) return scaled;
  }
  throw Error(Fault::limit,
              concat("times of ", factor, " takes mmnl_moments past its limit of ", kMaxWeight / kWeightOfOne,
                     " respondents"),
              "Scale times down, or use a summary aggregate such as mmnl_rankings.");
}

}  // namespace

MomentSums::MomentSums(std::pmr::memory_resource* memory)
    : cells_{std::pmr::vector<MomentCell>(memory), std::pmr::vector<MomentCell>(memory),
             std::pmr::vector<MomentCell>(memory)} {}

void MomentSums::grow(size_t items) {
  if (items <= items_) return;
  require_room(items);
  for (size_t order = 1; order <= 3; ++order) {
    const size_t count = choose(choose(items, 2), order);
    cells_[order - 1].reserve(count);  // or resize might double it
    cells_[order - 1].resize(count);
  }
  items_ = items;
}

MomentCell& MomentSums::cell_of(std::span<size_t> pairs) {
  if (pairs.size() == 1) return cells_[0][pairs[0]];
  if (pairs[0] > pairs[1]) std::swap(pairs[0], pairs[1]);
  if (pairs.size() == 2) return cells_[1][choose(pairs[1], 2) + pairs[0]];
  if (pairs[1] > pairs[2]) std::swap(pairs[1], pairs[2]);
  if (pairs[0] > pairs[1]) std::swap(pairs[0], pairs[1]);
  return cells_[2][choose(pairs[2], 3) + choose(pairs[1], 2) + pairs[0]];
}

Weight MomentSums::count_respondent(std::span<const Item> items, double times) {
  const Weight weight = scaled_weight(kWeightOfOne, times, total_);
  total_ += weight;
  uint32_t seen = 0;
  for (const Item item : items) {
    if ((seen >> item & 1) == 0) appearances_[item] += weight;
    seen |= 1U << item;
  }
  return weight;
}

void MomentSums::add_pairs(std::span<const Item> pairs, double times) {
  const Weight weight = count_respondent(pairs, times);

  std::array<int32_t, kMaxPairs> net{};
  std::array<int32_t, kMaxPairs> count{};
  std::array<uint16_t, kMaxPairs> numbers;
  size_t distinct = 0;
  for (size_t place = 0; place < pairs.size(); place += 2) {
    const auto [low, high] = std::minmax(pairs[place], pairs[place + 1]);
    const size_t number = pair_number(low, high);
    net[number] += low == pairs[place] ? 1 : -1;
    if (count[number]++ == 0) numbers[distinct++] = static_cast<uint16_t>(number);
  }
  std::sort(numbers.begin(), numbers.begin() + distinct);

  // Mean answers have 16 binary places. Their products are then exact, whatever the items' numbers.
  std::array<double, kMaxPairs> answers;
  for (size_t place = 0; place < distinct; ++place) {
    answers[place] = std::round(65536.0 * net[numbers[place]] / count[numbers[place]]) / 65536;
  }
  const auto add_product = [&](size_t number, const auto& places) {
    double product = 1;
    for (const size_t place : places) product *= answers[place];
    MomentCell& cell = cells_[places.size() - 1][number];
    cell.product += std::abs(product) == 1 ? static_cast<Weight>(product) * weight
                                           : multiplied(static_cast<Weight>(product * kWeightOfOne), times);
    cell.shown += weight;
  };
  for_each_set(
      distinct, [&](size_t place) { return size_t{numbers[place]}; }, add_product);
}

void MomentSums::add(const MomentSums& other, std::span<const Item> numbers, double times) {
  total_ += scaled_weight(other.total_, times, total_);
  for (size_t length = 0; length < rankings_.size(); ++length) {
    rankings_[length] += multiplied(other.rankings_[length], times);
  }
  std::array<size_t, kMaxPairs> renumbered;
  std::array<bool, kMaxPairs> reversed;
  for (size_t high = 0; high < other.items_; ++high) {
    appearances_[numbers[high]] += multiplied(other.appearances_[high], times);
    for (size_t low = 0; low < high; ++low) {
      const auto [first, second] = std::minmax(numbers[low], numbers[high]);
      renumbered[pair_number(low, high)] = pair_number(first, second);
      reversed[pair_number(low, high)] = first != numbers[low];
    }
  }
  const auto add_cell = [&](size_t number, auto pairs) {
    const MomentCell& source = other.cells_[pairs.size() - 1][number];
    if (source.shown == 0) return;
    bool negated = false;
    for (size_t& pair : pairs) {
      negated ^= reversed[pair];
      pair = renumbered[pair];
    }
    MomentCell& target = cell_of(pairs);
    target.product += multiplied(negated ? -source.product : source.product, times);
    target.shown += multiplied(source.shown, times);
  };
  for_each_set(
      other.pairs(), [](size_t place) { return place; }, add_cell);
}

Panel MomentSums::outcomes() const {
  Panel panel;
  panel.items = items_;
  const auto add_outcome = [&](Item winner, Item loser, Weight twice) {
    if (twice > 0) panel.add_person(std::array{Row::kPairHeader, winner, loser}, respondents_in(twice) / 2);
  };
  for (Item high = 0; high < items_; ++high) {
    for (Item low = 0; low < high; ++low) {
      const MomentCell cell = cells_[0][pair_number(low, high)];
      add_outcome(low, high, cell.shown + cell.product);
      add_outcome(high, low, cell.shown - cell.product);
    }
  }
  return panel;
}

void MomentSums::write(ByteWriter& out) const {
  out.put<uint64_t>(items_);
  out.put(total_);
  out.put(rankings_);
  out.put(appearances_);
  for (const auto& cells : cells_) out.put_array(cells);
}

MomentSums MomentSums::read(ByteReader& in) {
  MomentSums sums;
  const auto items = in.get<uint64_t>();
  in.require(items <= kMaxMomentItems, "it has too many items");
  sums.items_ = items;
  sums.total_ = in.get<Weight>();
  sums.rankings_ = in.get<decltype(rankings_)>();
  sums.appearances_ = in.get<decltype(appearances_)>();
  const auto is_weight = [&](Weight weight) { return weight >= 0 && weight <= sums.total_; };
  in.require(sums.total_ < kMaxWeight &&
                 std::all_of(sums.rankings_.begin(), sums.rankings_.end(), is_weight) &&
                 std::all_of(sums.appearances_.begin(), sums.appearances_.end(), is_weight),
             "a weight is out of range");
  require_room(items);
  for (size_t order = 1; order <= 3; ++order) {
    auto& cells = sums.cells_[order - 1];
    in.get_array(cells);
    in.require(cells.size() == choose(sums.pairs(), order), "its sums do not fit its items");
    poll();
    for (const MomentCell cell : cells) {
      in.require(is_weight(cell.shown) && cell.product >= -cell.shown && cell.product <= cell.shown,
                 "a sum is out of range");
    }
  }
  return sums;
}

}  // namespace mmnl
