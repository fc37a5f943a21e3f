#include "base/sort.h"

#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "base/buffer.h"
#include "base/threads.h"

namespace mmnl {
namespace {

constexpr size_t kFew = 32;

// Counting the smaller keys has no branch to mispredict.
void sort_few_keys(std::span<Keyed> records) {
  std::array<Keyed, kFew> copy;  // NOLINT(*-member-init): filled as far as it is read
  std::copy(records.begin(), records.end(), copy.begin());
  std::array<uint8_t, kFew> taken{};
  for (size_t a = 0; a < records.size(); ++a) {
    size_t smaller = 0;
    for (size_t b = 0; b < records.size(); ++b) smaller += copy[b].key < copy[a].key ? 1 : 0;
    records[smaller + taken[smaller]++] = copy[a];
  }
}

// Deals the records into buckets by their leading bits, and sorts each bucket.
void sort_many(std::span<Keyed> records, std::span<Keyed> spare) {  // NOLINT(misc-no-recursion)
  if (records.size() <= kFew) {
    if (records.size() > 1) sort_few_keys(records);
    return;
  }
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;
  for (const Keyed& record : records) {
    low = std::min(low, record.key);
    high = std::max(high, record.key);
  }
  if (low == high) return;
  const int bits = std::min(11, static_cast<int>(std::bit_width(records.size())) - 1);
  const int shift = std::max(0, static_cast<int>(std::bit_width(high - low)) - bits);
  std::vector<uint32_t> ends(((high - low) >> shift) + 1);
  for (const Keyed& record : records) ++ends[(record.key - low) >> shift];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  for (size_t place = 0; place < records.size(); ++place) {
    poll_at(place);
    spare[ends[(records[place].key - low) >> shift]++] = records[place];
  }
  const auto sort_buckets = [&](size_t first, size_t last) {  // NOLINT(misc-no-recursion)
    for (size_t bucket = first; bucket < last; ++bucket) {
      const size_t begin = bucket == 0 ? 0 : ends[bucket - 1];
      const size_t size = ends[bucket] - begin;
      std::copy_n(spare.data() + begin, size, records.data() + begin);
      sort_many(records.subspan(begin, size), spare.subspan(begin, size));
    }
  };
  if (records.size() < 50'000) return sort_buckets(0, ends.size());
  parallel_slices(ends.size(), 16, sort_buckets);
}

}  // namespace

void sort_by_key(std::span<Keyed> records) {
  Buffer<Keyed> spare(records.size() <= kFew ? 0 : records.size());
  sort_many(records, spare);
}

}  // namespace mmnl
