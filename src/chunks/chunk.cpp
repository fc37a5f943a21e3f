#include "chunks/chunk.h"

#include <numeric>

#include "base/host.h"
#include "base/interner.h"
#include "summary/resolve.h"
#include "summary/summary_format.h"

namespace mmnl {

Chunk::Chunk(Bytes stored_summary, const Names& all_items, Buffer<Word> spare)
    : digest(digest_of(kSummaryFormat, stored_summary)),
      summary(resolve_summary(read_summary(stored_summary, std::move(spare)))) {
  const Names& own = summary.items;
  if (all_items.empty() || all_items == own) {
    numbers.resize(own.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    return;
  }
  Interner places;
  for (size_t item = 0; item < own.size(); ++item) {
    poll_at(item);
    places.intern(own[item]);
  }
  numbers.assign(own.size(), Interner::kAbsent);
  for (Item number = 0; number < all_items.size(); ++number) {
    poll_at(number);
    const uint32_t place = places.find(all_items[number]);
    place == Interner::kAbsent ? numbers.push_back(number) : void(numbers[place] = number);
  }
  // Only a list with each of the chunk's items once gives a permutation.
  if (numbers.size() != all_items.size() ||
      std::count(numbers.begin(), numbers.end(), Interner::kAbsent) != 0)
    refuse_changed_table();
  summary.panel.items = all_items.size();
}

void refuse_changed_table() {
  throw Error(Fault::unanswerable, "the chunks changed between two passes of the fit",
              "Citus shards and volatile views do not keep to one snapshot. Run the fit again while nothing "
              "writes to them.");
}

}  // namespace mmnl
