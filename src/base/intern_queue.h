#pragma once

#include <algorithm>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "base/interner.h"

namespace mmnl {

// Keys on their way into an Interner, each with a payload. In a large table every lookup waits for memory
// twice; looked up a few dozen at a time, the keys wait together. `use(number, key, payload)` takes each
// result.
template <class Payload>
class InternQueue {
 public:
  explicit InternQueue(std::pmr::memory_resource* memory) : bytes_(memory), waiting_(memory) {}

  template <class Use>
  void push(Interner& table, std::string_view key, const Payload& payload, const Use& use) {
    constexpr size_t kCachedKeys = 2048;
    if (table.size() < kCachedKeys || key.size() > kLongestKey) return use(table.intern(key), key, payload);
    if (bytes_.empty()) bytes_.resize(kBatch * kLongestKey);
    const uint32_t hash = Interner::hash(key);
    table.prefetch_slot(hash);
    const uint32_t begin = waiting_.empty() ? 0 : waiting_.back().end;
    std::copy(key.begin(), key.end(), &bytes_[begin]);
    waiting_.push_back({payload, hash, static_cast<uint32_t>(begin + key.size())});
    if (waiting_.size() == kBatch) drain(table, use);
  }

  template <class Use>
  void drain(Interner& table, const Use& use) {
    for (const Waiting& entry : waiting_) table.prefetch_key(entry.hash);
    uint32_t begin = 0;
    for (Waiting& entry : waiting_) {
      entry.hash = table.intern({&bytes_[begin], entry.end - begin}, entry.hash);  // now its number
      begin = entry.end;
    }
    begin = 0;
    for (const Waiting& entry : waiting_) {
      use(entry.hash, std::string_view(&bytes_[begin], entry.end - begin), entry.payload);
      begin = entry.end;
    }
    waiting_.clear();
  }

 private:
  static constexpr size_t kBatch = 32;
  static constexpr size_t kLongestKey = 256;
  struct Waiting {
    Payload payload;
    uint32_t hash;
    uint32_t end;
  };

  std::pmr::vector<char> bytes_;
  std::pmr::vector<Waiting> waiting_;
};

}  // namespace mmnl
