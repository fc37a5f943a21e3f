#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/names.h"
#include "model/model.h"

namespace mmnl {

// Finds items by id. Calls come one row at a time, and their cost is their cache misses. So an id is known by
// 96 bits of its hash, which takes one miss where comparing its text would take three.
class ItemIndex {
 public:
  static constexpr size_t kMostBytesPerItem = 96;

  explicit ItemIndex(const Names& ids);

  // An integer stands for its text.
  [[nodiscard]] Item find(std::string_view id) const { return item_of(key_of(id)); }
  [[nodiscard]] Item find(int64_t id) const {
    if (integer_count_ == 0) return item_of(key_of(id));
    const uint64_t place = static_cast<uint64_t>(id) - lowest_integer_;
    if (place >= integer_count_) return kUnseenItem;
    return by_integer_.empty() ? static_cast<Item>(place) : by_integer_[place];
  }

  // Two at once, so that their misses overlap.
  template <class Id>
  [[nodiscard]] std::array<Item, 2> find(const Id& a, const Id& b) const {
    if (std::is_integral_v<Id> && integer_count_ > 0) return {find(a), find(b)};
    const Key of_a = key_of(a);
    const Key of_b = key_of(b);
    return {item_of(of_a), item_of(of_b)};
  }

 private:
  struct Key {
    uint32_t place;
    uint32_t middle;
    uint32_t high;
    bool operator==(const Key&) const = default;
  };
  struct Slot {
    Key key;
    Item item;
  };

  // These also start to load the key's slot.
  [[nodiscard]] Key key_of(std::string_view id) const;
  [[nodiscard]] Key key_of(int64_t id) const;

  // The slot that holds the key, or the empty one where it belongs.
  [[nodiscard]] size_t slot_of(const Key& key) const;
  [[nodiscard]] Item item_of(const Key& key) const { return slots_[slot_of(key)].item; }

  void index_dense_integers(const Names& ids);

  Buffer<Slot> slots_;
  // A shortcut, if every id is an integer and they lie close together.
  uint64_t lowest_integer_ = 0;
  uint64_t integer_count_ = 0;
  std::vector<Item> by_integer_;  // empty if they are in order with no gaps
};

}  // namespace mmnl
