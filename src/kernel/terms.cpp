#include "kernel/terms.h"

#include <cstring>
#include <utility>

namespace mmnl {

void TermMemory::reserve(size_t count, size_t width, size_t kept) {
  if (cells.size() < count) cells.resize(2 * count);
  if (count * width <= bytes) return;
  bytes = 2 * count * width;
  require_memory(3.0 * static_cast<double>(bytes), "the respondent with the most rows");
  for (LaneMemory* lanes : {&gradients, &diagonals}) {
    LaneMemory grown;
    grown.hold<FourFloats>(bytes / sizeof(FourFloats::V));
    if (kept > 0) std::memcpy(grown.as<FourFloats>(), lanes->as<FourFloats>(), kept * width);
    *lanes = std::move(grown);
  }
}

const Item* TermMemory::spell_out(std::span<const Item> ballot, size_t universe) {
  listed.resize(universe);
  everyone.resize(universe + 1);
  size_t count = 0;
  for (const Item item : ballot) listed[everyone[count++] = item] = 1;
  for (Item item = 0; item < universe; ++item) {
    everyone[count] = item;
    count += std::exchange(listed[item], 0) == 0 ? 1 : 0;
  }
  return everyone.data();
}

}  // namespace mmnl
