#pragma once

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

  Tally& operator+=(const Tally& other) {
    used += other.used;
    skipped_null += other.skipped_null;
    skipped_zero_times += other.skipped_zero_times;
    skipped_self_pair += other.skipped_self_pair;
    skipped_nothing_to_compare += other.skipped_nothing_to_compare;
    mended += other.mended;
    mended_null_entries += other.mended_null_entries;
    mended_repeated_items += other.mended_repeated_items;
    return *this;
  }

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
