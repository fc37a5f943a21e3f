#pragma once

#include <algorithm>
#include <cstdint>

namespace mmnl {

// What became of the rows given. These count table rows, whatever their `times`.
struct Tally {
  uint64_t used = 0;
  uint64_t skipped_null = 0;
  uint64_t skipped_zero_times = 0;
  uint64_t skipped_self_pair = 0;
  uint64_t skipped_nothing_to_compare = 0;
  uint64_t mended = 0;  // among the used; a row may be mended for both reasons
  uint64_t mended_null_entries = 0;
  uint64_t mended_repeated_items = 0;

  [[nodiscard]] uint64_t skipped() const {
    return skipped_null + skipped_zero_times + skipped_self_pair + skipped_nothing_to_compare;
  }

  void count_used(bool dropped_null, bool dropped_repeat) {
    ++used;
    if (!dropped_null && !dropped_repeat) return;
    ++mended;
    mended_null_entries += dropped_null ? 1 : 0;
    mended_repeated_items += dropped_repeat ? 1 : 0;
  }

  // Counts stop here, so that their sums fit a bigint however often a summary is merged with itself.
  static constexpr uint64_t kMaxCount = uint64_t{1} << 60;

  Tally& operator+=(const Tally& other) {
    for (const auto count : {&Tally::used, &Tally::skipped_null, &Tally::skipped_zero_times,
                             &Tally::skipped_self_pair, &Tally::skipped_nothing_to_compare, &Tally::mended,
                             &Tally::mended_null_entries, &Tally::mended_repeated_items}) {
      this->*count = std::min(this->*count + other.*count, kMaxCount);
    }
    return *this;
  }

  [[nodiscard]] bool is_in_range() const { return (Tally() += *this) == *this; }

  // The same rows with those that were used now skipped, for this reason.
  [[nodiscard]] Tally all_skipped(uint64_t Tally::*reason) const {
    Tally result = *this;
    result.*reason += used;
    result.used = result.mended = result.mended_null_entries = result.mended_repeated_items = 0;
    return result;
  }

  bool operator==(const Tally&) const = default;
};

}  // namespace mmnl
