#include "summary/wins.h"

#include <numeric>

#include "base/host.h"
#include "base/interner.h"
#include "base/sort.h"

namespace mmnl {
namespace {

class WinCounter {
 public:
  explicit WinCounter(size_t items) : items_(items), listed_(items) {
    if (items <= 1024) known_.resize(items * items, Interner::kAbsent);
  }

  void add(Row row, double weight) {
    if (row.form() == Form::match) {
      add(row.items()[0], row.items()[1], weight * row.value());
      add(row.items()[1], row.items()[0], weight * (1 - row.value()));
      return;
    }
    above_.clear();
    row.for_each_tier([&](std::span<const Item> tier) {
      for (const Item item : tier) add_below(item, weight);
      above_.insert(above_.end(), tier.begin(), tier.end());
    });
    if (row.form() != Form::ballot) return;
    for (const Item item : above_) listed_[item] = 1;
    for (Item item = 0; item < items_; ++item) {
      if (std::exchange(listed_[item], 0) == 0) add_below(item, weight);
    }
  }

  [[nodiscard]] std::vector<PairWins> sorted() const {
    Buffer<Keyed> order(pairs_.size());
    for (uint32_t number = 0; number < pairs_.size(); ++number) {
      poll_at(number);
      order[number] = {key_of(pairs_[number].a, pairs_[number].b), number};
    }
    sort_by_key(order);
    std::vector<PairWins> result;
    result.reserve(order.size());
    for (const Keyed& pair : order) {
      poll_at(result.size());
      result.push_back(pairs_[pair.index]);
    }
    return result;
  }

 private:
  [[nodiscard]] uint64_t key_of(Item a, Item b) const { return a * items_ + b; }

  void add_below(Item loser, double weight) {
    for (const Item winner : above_) add(winner, loser, weight);
  }

  void add(Item winner, Item loser, double weight) {
    poll_at(steps_++);
    const Item a = std::min(winner, loser);
    const Item b = std::max(winner, loser);
    const uint64_t key = key_of(a, b);
    uint32_t number = known_.empty() ? Interner::kAbsent : known_[key];
    if (number == Interner::kAbsent) {
      number = numbers_.intern({reinterpret_cast<const char*>(&key), sizeof key});
      if (!known_.empty()) known_[key] = number;
    }
    if (number == pairs_.size()) {
      // Growing the list, and then sorting it.
      if (number % 4096 == 0) require_memory(56.0 * number, "listing every compared pair");
      pairs_.push_back({a, b, 0, 0});
    }
    *(winner == a ? &pairs_[number].wins_a : &pairs_[number].wins_b) += weight;
  }

  size_t items_;
  std::vector<char> listed_;
  std::vector<Item> above_;
  Interner numbers_;
  std::vector<uint32_t> known_;  // a shortcut past the hash table, while the items are few
  std::vector<PairWins> pairs_;
  size_t steps_ = 0;
};

}  // namespace

std::vector<PairWins> count_wins(const Panel& panel) {
  WinCounter counter(panel.items);
  for (size_t person = 0; person < panel.persons(); ++person) {
    poll_at(person);
    for (const Row row : panel.rows_of(person)) counter.add(row, panel.weights[person] * row.times());
  }
  return counter.sorted();
}

}  // namespace mmnl
