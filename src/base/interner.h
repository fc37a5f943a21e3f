#pragma once

#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace mmnl {

// Numbers distinct byte strings 0, 1, 2, ... in order of arrival. A lookup touches two cache lines, and all
// memory comes from one resource, so that an aggregate's state can live in PostgreSQL's memory.
class Interner {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  explicit Interner(std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : memory_(memory), slots_(memory), entries_(memory), blocks_(memory) {}
  ~Interner();
  Interner(const Interner&) = delete;
  Interner& operator=(const Interner&) = delete;

  static uint32_t hash(std::string_view key);

  uint32_t intern(std::string_view key) { return intern(key, hash(key)); }
  uint32_t intern(std::string_view key, uint32_t hashed);
  // Gives the key a new number without looking for it, and no later lookup finds it.
  uint32_t append(std::string_view key) { return *entry_at(store(key)); }
  [[nodiscard]] uint32_t find(std::string_view key) const;

  // Starts to load what a lookup of this hash will read: first its slot and, once that has come, its key.
  void prefetch_slot(uint32_t hashed) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[hashed & (slots_.size() - 1)]);
  }
  void prefetch_key(uint32_t hashed) const;

  [[nodiscard]] size_t size() const { return entries_.size(); }
  // Keys are aligned to 4 bytes and never move.
  std::string_view operator[](size_t number) const { return key_at(entries_[number]); }

  // The number of keys, then each one's length and bytes.
  void write(ByteWriter& out) const;

 private:
  // An entry is its number, its key's length and its key. Its address is its block and its offset in words.
  static constexpr int kOffsetBits = 19;
  struct Slot {
    uint32_t hash = 0;
    uint32_t address = kAbsent;
  };
  struct Block {
    uint32_t* words;
    size_t size;
  };

  [[nodiscard]] const uint32_t* entry_at(uint32_t address) const {
    return blocks_[address >> kOffsetBits].words + (address & ((1U << kOffsetBits) - 1));
  }
  [[nodiscard]] std::string_view key_at(uint32_t address) const {
    const uint32_t* entry = entry_at(address);
    return {reinterpret_cast<const char*>(entry + 2), entry[1]};
  }
  [[nodiscard]] size_t slot_for(std::string_view key, uint32_t hashed) const;
  uint32_t store(std::string_view key);
  void grow_slots();

  std::pmr::memory_resource* memory_;
  std::pmr::vector<Slot> slots_;
  std::pmr::vector<uint32_t> entries_;
  std::pmr::vector<Block> blocks_;
  size_t used_in_last_block_ = 0;
};

}  // namespace mmnl
