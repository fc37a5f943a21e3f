#include "base/interner.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/host.h"

namespace mmnl {
namespace {

// Two loads that overlap cover a short key, in less time than a call to memcmp.
template <class Unit>
bool are_ends_equal(std::string_view a, std::string_view b) {
  const size_t last = a.size() - sizeof(Unit);
  return std::memcmp(a.data(), b.data(), sizeof(Unit)) == 0 &&
         std::memcmp(a.data() + last, b.data() + last, sizeof(Unit)) == 0;
}

inline bool are_keys_equal(std::string_view a, std::string_view b) {
  if (a.size() != b.size() || a.size() < 4 || a.size() > 16) return a == b;
  return a.size() >= 8 ? are_ends_equal<uint64_t>(a, b) : are_ends_equal<uint32_t>(a, b);
}

}  // namespace

Interner::~Interner() {
  for (const Block& block : blocks_) {
    memory_->deallocate(block.words, block.size * sizeof(uint32_t), alignof(uint32_t));
  }
}

[[gnu::flatten]] uint32_t Interner::hash(std::string_view key) {
  return static_cast<uint32_t>(XXH3_64bits(key.data(), key.size()));
}

inline size_t Interner::slot_for(std::string_view key, uint32_t hashed) const {
  const size_t mask = slots_.size() - 1;
  for (size_t place = hashed & mask;; place = (place + 1) & mask) {
    const Slot slot = slots_[place];
    if (slot.address == kAbsent || (slot.hash == hashed && are_keys_equal(key_at(slot.address), key)))
      return place;
  }
}

uint32_t Interner::intern(std::string_view key, uint32_t hashed) {
  if (2 * size() >= slots_.size()) grow_slots();
  Slot& slot = slots_[slot_for(key, hashed)];
  if (slot.address == kAbsent) slot = {hashed, store(key)};
  return *entry_at(slot.address);
}

uint32_t Interner::find(std::string_view key) const {
  if (slots_.empty()) return kAbsent;
  const Slot slot = slots_[slot_for(key, hash(key))];
  return slot.address == kAbsent ? kAbsent : *entry_at(slot.address);
}

void Interner::prefetch_key(uint32_t hashed) const {
  if (slots_.empty()) return;
  const size_t mask = slots_.size() - 1;
  size_t place = hashed & mask;
  while (slots_[place].address != kAbsent && slots_[place].hash != hashed) place = (place + 1) & mask;
  if (slots_[place].address != kAbsent) __builtin_prefetch(entry_at(slots_[place].address));
}

void Interner::write(ByteWriter& out) const {
  out.put<uint64_t>(size());
  for (size_t number = 0; number < size(); ++number) {
    poll_at(number);
    const std::string_view key = (*this)[number];
    out.put(static_cast<uint32_t>(key.size()));
    out.put_bytes(key.data(), key.size());
  }
}

uint32_t Interner::store(std::string_view key) {
  constexpr size_t kBlockWords = size_t{1} << kOffsetBits;
  const size_t words = 2 + (key.size() + 3) / 4;
  if (blocks_.empty() || used_in_last_block_ + words > blocks_.back().size) {
    if (blocks_.size() >= (kAbsent >> kOffsetBits)) {
      throw Error(Fault::limit, "too many distinct ids or answers for one summary",
                  "Keep a summary for each bucket of respondents, and fit them with mmnl_fit_table.");
    }
    const size_t size =
        std::max(words, blocks_.empty() ? 32 : std::min(kBlockWords, 4 * blocks_.back().size));
    blocks_.reserve(std::bit_ceil(blocks_.size() + 1));  // so that no failure can lose the block
    blocks_.push_back(
        {static_cast<uint32_t*>(memory_->allocate(size * sizeof(uint32_t), alignof(uint32_t))), size});
    used_in_last_block_ = 0;
  }
  uint32_t* entry = blocks_.back().words + used_in_last_block_;
  entry[0] = static_cast<uint32_t>(size());
  entry[1] = static_cast<uint32_t>(key.size());
  std::copy(key.begin(), key.end(), reinterpret_cast<char*>(entry + 2));
  entries_.push_back(static_cast<uint32_t>((blocks_.size() - 1) << kOffsetBits | used_in_last_block_));
  used_in_last_block_ += words;
  return entries_.back();
}

void Interner::grow_slots() {
  // While it is small, a sparse table is cheap and saves probes.
  const size_t factor = slots_.size() >= 64 && slots_.size() < (size_t{1} << 17) ? 4 : 2;
  const size_t count = std::max<size_t>(8, factor * slots_.size());
  std::pmr::vector<Slot> grown(memory_);
  grown.reserve(count);
  constexpr size_t kSlotsPerPoll = 1 << 17;
  while (grown.size() < count) {
    if (!grown.empty()) poll();
    grown.resize(std::min(count, grown.size() + kSlotsPerPoll));
  }
  const size_t mask = grown.size() - 1;
  for (size_t old = 0; old < slots_.size(); ++old) {
    poll_at(old);
    if (slots_[old].address == kAbsent) continue;
    size_t place = slots_[old].hash & mask;
    while (grown[place].address != kAbsent) place = (place + 1) & mask;
    grown[place] = slots_[old];
  }
  slots_.swap(grown);
}

}  // namespace mmnl
