#include "summary/wins.h"

#include <numeric>

#include "base/host.h"
#include "base/interner.h"
#include "base/sort.h"

namespace mmnl {
namespace {

class WinCounter {
 public:
  explicit WinCounter(size_t items) : items_(items) {}

  // Counts the pairs among the items that the row lists.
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
  }

  void add(Item winner, Item loser, double weight) {
    poll_at(steps_++);
    if (winner == loser) return;  // with other attributes
    const Item a = std::min(winner, loser);
    const Item b = std::max(winner, loser);
    const uint64_t key = key_of(a, b);
    if (pairs_.empty() && items_ <= 1024) known_.resize(items_ * items_, Interner::kAbsent);
    uint32_t number = known_.empty() ? Interner::kAbsent : known_[key];
    if (number == Interner::kAbsent) {
      number = numbers_.intern(bytes_of(key));
      if (!known_.empty()) known_[key] = number;
    }
    if (number == pairs_.size()) {
      // Growing the list, and then sorting it.
      if (number % 4096 == 0) require_memory(56.0 * number, "listing every compared pair");
      pairs_.push_back({a, b, 0, 0});
    }
    *(winner == a ? &pairs_[number].wins_a : &pairs_[number].wins_b) += weight;
  }

  [[nodiscard]] double wins(Item winner, Item loser) const {
    const uint64_t key = key_of(std::min(winner, loser), std::max(winner, loser));
    const uint32_t number = numbers_.find(bytes_of(key));
    if (number == Interner::kAbsent) return 0;
    return winner < loser ? pairs_[number].wins_a : pairs_[number].wins_b;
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
  static std::string_view bytes_of(const uint64_t& key) {
    return {reinterpret_cast<const char*>(&key), sizeof key};
  }

  void add_below(Item loser, double weight) {
    for (const Item winner : above_) add(winner, loser, weight);
  }

  size_t items_;
  std::vector<Item> above_;
  Interner numbers_;
  std::vector<uint32_t> known_;  // a shortcut past the hash table, while the items are few
  std::vector<PairWins> pairs_;
  size_t steps_ = 0;
};

}  // namespace

std::vector<PairWins> count_wins(const Panel& panel) {
  WinCounter counter(panel.items);
  WinCounter on_ballots(panel.items);
  std::vector<double> ballots(panel.items);  // that list each item
  for (size_t person = 0; person < panel.persons(); ++person) {
    poll_at(person);
    for (const Row row : panel.rows_of(person)) {
      const double weight = panel.weights[person] * row.times();
      (row.form() == Form::ballot ? on_ballots : counter).add(row, weight);
      if (row.form() != Form::ballot) continue;
      for (const Item item : row.items()) ballots[item] += weight;
    }
  }
  // An item on a ballot beats every other, but for those listed before it.
  for (Item winner = 0; winner < panel.items; ++winner) {
    if (ballots[winner] == 0) continue;
    for (Item loser = 0; loser < panel.items; ++loser) {
      if (loser != winner)
        counter.add(winner, loser, std::max(0.0, ballots[winner] - on_ballots.wins(loser, winner)));
    }
  }
  return counter.sorted();
}

}  // namespace mmnl
