#include "selection/echoes.h"

#include <algorithm>
#include <set>

#include "base/host.h"

namespace mmnl {
namespace {

using Wins = std::set<std::pair<Item, Item>>;

// A row's first item over each of its others. Nothing for a person who has too many to look through.
Wins wins_of(const Panel& panel, size_t person) {
  constexpr size_t kMostWords = 1000;
  Wins wins;
  if (panel.words_of(person).size() > kMostWords) return wins;
  for (const Row row : panel.rows_of(person)) {
    if (row.is_draw() || row.is_nested()) continue;
    for (const Item loser : row.items().subspan(1)) wins.emplace(row.items()[0], loser);
  }
  return wins;
}

}  // namespace

Echo find_echo(const Panel& panel) {
  constexpr size_t kSample = 500;
  constexpr size_t kFewest = 30;
  size_t rows = 0;
  size_t repeated = 0;
  size_t transitive = 0;  // respondents with three items that they all compared
  size_t contradictions = 0;
  for (size_t person = 0; person < panel.named; person += 1 + panel.named / kSample) {
    for (const Row row : panel.rows_of(person)) {
      poll_at(rows++);
      repeated += row.answers() > 1 ? 1 : 0;
    }
    const Wins wins = wins_of(panel, person);
    bool has_triangle = false;
    for (const auto& [first, second] : wins) {
      for (auto next = wins.lower_bound({second, 0}); next != wins.end() && next->first == second; ++next) {
        has_triangle |= wins.contains({first, next->second});
        contradictions += next->second == first || wins.contains({next->second, first}) ? 1 : 0;
      }
    }
    transitive += has_triangle ? 1 : 0;
  }
  if (rows >= kFewest && repeated == rows) return Echo::repeated;
  return transitive >= kFewest && contradictions == 0 ? Echo::one_order : Echo::none;
}

}  // namespace mmnl
