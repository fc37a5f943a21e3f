#include "moments/moment_accumulator.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace mmnl {

void MomentAccumulator::number_row() {
  numbers_.resize(items.size(), kNullCode);
  size_t count = sums_.items();
  for (Word& entry : row_) {
    Item& number = numbers_[entry];
    if (number == kNullCode) [[unlikely]] {
      if (count == kMaxMomentItems) {
        throw Error(
            Fault::limit,
            concat("mmnl_moments takes at most ", kMaxMomentItems, " items, and ",
                   quoted_id(items.text(entry)), " is one more"),
            "Use a summary aggregate such as mmnl_rankings or mmnl_pairs, which take millions of items.");
      }
      number = static_cast<Item>(count++);
    }
    entry = number;
  }
  sums_.grow(count);
}

void MomentAccumulator::add_ranking(std::span<const Code> ranked, double times) {
  row_.assign(ranked.begin(), ranked.end());
  number_row();
  rankings_.add(row_, times);
}

void MomentAccumulator::add_pairs(std::span<const Code> winners, std::span<const Code> losers, double times) {
  row_.clear();
  bool dropped_null = false;
  bool dropped_self = false;
  for (size_t pair = 0; pair < winners.size(); ++pair) {
    if (winners[pair] == kNullCode || losers[pair] == kNullCode) {
      dropped_null = true;
    } else if (winners[pair] == losers[pair]) {
      dropped_self = true;
    } else {
      row_.insert(row_.end(), {winners[pair], losers[pair]});
    }
  }
  if (row_.empty()) {
    ++(dropped_self ? tally.skipped_self_pair : tally.skipped_nothing_to_compare);
    return;
  }
  tally.count_used(dropped_null, dropped_self);
  number_row();
  sums_.add_pairs(row_, times);
}

void MomentAccumulator::merge(const MomentSummary& moments, double times) {
  tally += moments.tally;
  const std::vector<Code> merged = items.merge(moments.items, moments.repeats);
  row_.assign(merged.begin(), merged.end());
  number_row();
  sums_.add(moments.sums, row_, times);
}

std::vector<Code> MomentAccumulator::codes() const {
  std::vector<Code> result(sums_.items());
  for (Code code = 0; code < numbers_.size(); ++code) {
    if (numbers_[code] != kNullCode) result[numbers_[code]] = code;
  }
  return result;
}

Names MomentAccumulator::names() const {
  Names result;
  for (const Code code : codes()) result.push_back(items.text(code));
  return result;
}

void MomentAccumulator::write(ByteWriter& out) {
  rankings_.flush();
  write_moment_parts(names(), sums_, tally, items.repeats_of(codes()), out);
}

void MomentAccumulator::absorb(Bytes state) {
  ByteReader in(state, "aggregate state");
  merge(read_moment_parts(in), 1);
}

MomentSummary MomentAccumulator::finish() {
  rankings_.flush();
  const Names arrived = names();
  std::vector<Item> order(arrived.size());
  std::iota(order.begin(), order.end(), 0);
  // As in a summary, ids go by length and then by their bytes.
  std::sort(order.begin(), order.end(), [&](Item a, Item b) {
    return std::pair(arrived[a].size(), arrived[a]) < std::pair(arrived[b].size(), arrived[b]);
  });
  MomentSummary moments{{}, MomentSums(), tally, {}};
  std::vector<Item> numbers(order.size());
  const std::vector<Code> arrived_codes = codes();
  std::vector<Code> sorted_codes;
  for (Item number = 0; number < order.size(); ++number) {
    numbers[order[number]] = number;
    moments.items.push_back(arrived[order[number]]);
    sorted_codes.push_back(arrived_codes[order[number]]);
  }
  moments.repeats = items.repeats_of(sorted_codes);
  moments.sums.grow(order.size());
  moments.sums.add(sums_, numbers, 1);
  return moments;
}

}  // namespace mmnl
