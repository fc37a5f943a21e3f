#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "base/host.h"
#include "model/scores.h"

namespace mmnl {

// Keeps the few items with the highest values out of many. Of equal values, the lower item wins.
template <class Value>
class Leaders {
 public:
  explicit Leaders(size_t count) : count_(count) {
    require_memory(static_cast<double>(count * (sizeof(Entry) + sizeof(Ranked))), "ranking the items");
    heap_.reserve(count);
  }

  // False if an offer of this value would change nothing.
  [[nodiscard]] bool admits(Value value) const { return value >= threshold_; }

  void offer(Item item, Value value) {
    const Entry entry{value, item};
    if (heap_.size() == count_) {
      if (count_ == 0 || !(entry < heap_.front())) return;
      remove_last();
    }
    heap_.push_back(entry);
    std::push_heap(heap_.begin(), heap_.end());
    if (heap_.size() == count_) threshold_ = heap_.front().value;
  }

  // Best first. It leaves nothing behind.
  std::vector<Ranked> take_ranking() {
    std::vector<Ranked> ranking(heap_.size());
    while (!heap_.empty()) {
      const size_t end = heap_.size();
      const Value value = heap_.front().value;
      while (!heap_.empty() && heap_.front().value == value) {
        poll_at(heap_.size());
        ranking[heap_.size() - 1].item = heap_.front().item;
        remove_last();
      }
      const auto rank = static_cast<uint32_t>(heap_.size() + 1);
      for (size_t place = heap_.size(); place < end; ++place) ranking[place].rank = rank;
    }
    return ranking;
  }

 private:
  struct Entry {
    Value value;
    Item item;
    // Whether it ranks before the other.
    bool operator<(const Entry& other) const {
      return value > other.value || (value == other.value && item < other.item);
    }
  };

  void remove_last() {
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.pop_back();
  }

  size_t count_;
  std::vector<Entry> heap_;  // with the last of the leaders in front
  Value threshold_ = std::numeric_limits<Value>::lowest();
};

}  // namespace mmnl
