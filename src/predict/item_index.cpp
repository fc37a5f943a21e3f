#include "predict/item_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include "base/host.h"

namespace mmnl {
namespace {

using Digits = std::array<char, 20>;

std::string_view spell_integer(int64_t number, Digits& digits) {
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

// "7" is an integer's text, but "07" and "7a" are not.
std::optional<int64_t> integer_spelled_as(std::string_view id) {
  int64_t number = 0;
  std::from_chars(id.data(), id.data() + id.size(), number);
  Digits digits{};
  return spell_integer(number, digits) == id ? std::optional(number) : std::nullopt;
}

}  // namespace

ItemIndex::ItemIndex(const Names& ids) {
  slots_.resize(std::bit_ceil(2 * ids.size()));
  for (size_t place = 0; place < slots_.size(); ++place) {
    poll_at(place);
    slots_[place] = {{}, kUnseenItem};
  }
  for (Item item = 0; item < ids.size(); ++item) {
    poll_at(item);
    const Key key = key_of(ids[item]);
    slots_[slot_of(key)] = {key, item};
  }
  index_dense_integers(ids);
}

ItemIndex::Key ItemIndex::key_of(std::string_view id) const {
  const XXH128_hash_t hash = XXH3_128bits(id.data(), id.size());
  const Key key{static_cast<uint32_t>(hash.low64), static_cast<uint32_t>(hash.high64),
                static_cast<uint32_t>(hash.high64 >> 32)};
  __builtin_prefetch(&slots_[key.place & (slots_.size() - 1)]);
  return key;
}

size_t ItemIndex::slot_of(const Key& key) const {
  const size_t mask = slots_.size() - 1;
  size_t place = key.place & mask;
  while (slots_[place].key != key && slots_[place].item != kUnseenItem) place = (place + 1) & mask;
  return place;
}

void ItemIndex::index_dense_integers(const Names& ids) {
  if (ids.empty()) return;
  std::vector<int64_t> numbers;
  for (Item item = 0; item < ids.size(); ++item) {
    poll_at(item);
    const std::optional<int64_t> number = integer_spelled_as(ids[item]);
    if (!number) return;
    numbers.push_back(*number);
  }
  const auto [lowest, highest] = std::minmax_element(numbers.begin(), numbers.end());
  lowest_integer_ = static_cast<uint64_t>(*lowest);
  const uint64_t span = static_cast<uint64_t>(*highest) - lowest_integer_;
  if (span >= 8 * numbers.size()) return;
  integer_count_ = span + 1;
  if (integer_count_ == numbers.size() && std::is_sorted(numbers.begin(), numbers.end())) return;
  by_integer_.assign(integer_count_, kUnseenItem);
  for (Item item = 0; item < numbers.size(); ++item) {
    poll_at(item);
    by_integer_[static_cast<uint64_t>(numbers[item]) - lowest_integer_] = item;
  }
}

ItemIndex::Key ItemIndex::key_of(int64_t id) const {
  Digits digits{};
  return key_of(spell_integer(id, digits));
}

}  // namespace mmnl
