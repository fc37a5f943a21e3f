#pragma once

#include <algorithm>
#include <bit>

#include "base/sort.h"
#include "summary/row.h"

namespace mmnl {

// Sorts the items that a row does not order, so that equal answers are equal words. Attributes go by
// place, so a row gets them in an order that is final.
inline void sort_unordered_items(Word* words) {
  const Row row(words);
  if (row.form() == Form::ranking || row.form() == Form::ballot || row.form() == Form::rating ||
      row.has_attributes())
    return;
  row.for_each_tier([&](std::span<const Item> tier) {
    Item* items = words + (tier.data() - words);
    if (tier.size() > 4096) return sort_polling(items, items + tier.size());
    if (tier.size() > 16) return std::sort(items, items + tier.size());
    if (tier.size() > 8) return sort_few<16>(items, tier.size());
    if (tier.size() > 1) sort_few<8>(items, tier.size());
  });
}

// Copies a row, `times` and all, with each item replaced by numbers[item], and returns the end of the copy.
// `place` may be the row's own.
inline Word* renumber_row(Row row, const Item* numbers, Word* place) {
  const Word* words = row.words();
  const size_t size = row.size();
  const size_t length = row.length();
  place[0] = words[0];
  for (size_t word = 1; word <= size; ++word) place[word] = numbers[words[word]];
  for (size_t word = size + 1; word < length; ++word) place[word] = words[word];
  return place + length;
}

// The canonical order of rows: by this key, then by their words. Rows of one shape end up together, where the
// kernel's branches are predictable.
class RowKey {
 public:
  explicit RowKey(size_t items) : item_bits_(static_cast<int>(std::bit_width(items))) {}

  uint64_t operator()(Row row) const {
    uint64_t key = (row.header() & Row::kFormMask) << 5 | std::min<size_t>(row.size(), 31);
    int free_bits = 64 - 9;
    for (const Item item : row.items()) {
      if (free_bits < item_bits_) break;
      key = key << item_bits_ | item;
      free_bits -= item_bits_;
    }
    if (row.has_attributes() && row.attributes().numbers() > 0 && free_bits >= 32) [[unlikely]] {
      key = key << 32 | std::bit_cast<Word>(row.attributes().value(0, 0));
      free_bits -= 32;
    }
    return key << free_bits;
  }

 private:
  int item_bits_;
};

// Compares what two rows say, whatever their `times`.
inline std::strong_ordering compare_patterns(Row a, Row b) {
  const auto by_shape = (a.header() & ~Row::kHasTimes) <=> (b.header() & ~Row::kHasTimes);
  if (std::is_neq(by_shape)) return by_shape;
  return std::lexicographical_compare_three_way(a.words() + 1, a.words() + a.pattern_length(), b.words() + 1,
                                                b.words() + b.pattern_length());
}

}  // namespace mmnl
