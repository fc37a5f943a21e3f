#pragma once

#include "base/pacer.h"
#include "summary/row_builder.h"
#include "summary/row_order.h"

namespace mmnl {

// Sorts one person's rows and adds up the equal ones.
class RowSorter {
 public:
  explicit RowSorter(size_t items) : key_of_(items), has_narrow_items_(items < 1 << 15) {}

  // `place` may overlap the rows. Returns the end, which is no further on than theirs: a second row that
  // collapses frees more words than `times` takes.
  Word* sort(std::span<const Word> rows, Word* place) {
    if (sort_pairs(rows, place)) return place + rows.size();
    words_.resize(rows.size());
    std::copy(rows.begin(), rows.end(), words_.begin());
    order_.clear();
    for (uint32_t start = 0; start < rows.size(); start += row_at(start).length()) {
      pacer_.advance(row_at(start).size());
      sort_unordered_items(&words_[start]);
      order_.push_back({key_of_(row_at(start)), start});
    }
    sort_keyed(order_, [this](uint32_t a, uint32_t b) {
      const std::strong_ordering order = compare_patterns(row_at(a), row_at(b));
      return std::is_eq(order) ? row_at(a).times() < row_at(b).times() : std::is_lt(order);
    });
    for (size_t next = 0; next < order_.size();) {
      const Keyed first = order_[next];
      const Row row = row_at(first.index);
      double times = row.times();
      pacer_.advance(row.size());
      // An item rated twice takes its mean, which is not the same as counting twice. Nor are two weights
      // one.
      while (++next < order_.size() && order_[next].key == first.key && row.form() != Form::rating &&
             !row.has_weight() && !row_at(order_[next].index).has_weight() &&
             std::is_eq(compare_patterns(row, row_at(order_[next].index)))) {
        pacer_.advance(row.size());
        times += row_at(order_[next].index).times();
        check_times(times);
      }
      place = write_row(row, times, place);
    }
    return place;
  }

 private:
  [[nodiscard]] Row row_at(uint32_t start) const { return Row(&words_[start]); }

  // A short way for the commonest person, who has a few plain pairs and repeats none.
  bool sort_pairs(std::span<const Word> rows, Word* place) const {
    std::array<uint32_t, 32> keys;  // NOLINT(*-member-init): filled as far as it is read
    const size_t count = rows.size() / 3;
    if (!has_narrow_items_ || count > keys.size() || rows.size() % 3 != 0) return false;
    for (size_t pair = 0; pair < count; ++pair) {
      if (rows[3 * pair] != Row::kPairHeader) return false;
      keys[pair] = rows[3 * pair + 1] << 15 | rows[3 * pair + 2];
    }
    count > 24   ? sort_few<32>(keys.data(), count)
    : count > 12 ? sort_few<24>(keys.data(), count)
                 : sort_few<12>(keys.data(), count);
    if (std::adjacent_find(keys.data(), keys.data() + count) != keys.data() + count) return false;
    for (const uint32_t key : std::span(keys).first(count)) {
      *place++ = Row::kPairHeader;
      *place++ = key >> 15;
      *place++ = key % (1 << 15);
    }
    return true;
  }

  RowKey key_of_;
  bool has_narrow_items_;
  Pacer pacer_;
  Buffer<Word> words_;
  Buffer<Keyed> order_;
};

}  // namespace mmnl
