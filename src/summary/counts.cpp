#include "summary/counts.h"

#include <algorithm>
#include <numeric>

#include "base/pacer.h"
#include "base/sort.h"
#include "base/threads.h"

namespace mmnl {
namespace {

// Calls visit(row) for the rows that carry weight, until it returns false. Persons are taken from all over
// the panel, because canonical order would bring some items only at the very end.
template <class Visit>
void search_rows(const Panel& panel, const Visit& visit) {
  constexpr size_t kRun = 16;
  constexpr size_t kStride = 256 * kRun;
  Pacer pacer;
  for (size_t offset = 0; offset < std::min(kStride, panel.persons()); offset += kRun) {
    for (size_t first = offset; first < panel.persons(); first += kStride) {
      for (size_t person = first; person < std::min(first + kRun, panel.persons()); ++person) {
        if (panel.weights[person] == 0) continue;
        for (const Row row : panel.rows_of(person)) {
          pacer.advance(row.size());
          if (!visit(row)) return;
        }
      }
    }
  }
}

class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(size), count_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Item find(Item item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(Item a, Item b) {
    a = find(a);
    b = find(b);
    if (a == b) return;
    parents_[std::max(a, b)] = std::min(a, b);
    --count_;
  }
  [[nodiscard]] size_t count() const { return count_; }

 private:
  std::vector<Item> parents_;
  size_t count_;
};

Islands number_islands(DisjointSets& sets, size_t items) {
  std::vector<uint32_t> sizes(items);
  std::vector<Item> roots;
  for (Item item = 0; item < items; ++item) {
    poll_at(item);
    if (sizes[sets.find(item)]++ == 0) roots.push_back(item);
  }
  sort_polling(roots.begin(), roots.end(),
               [&](Item a, Item b) { return std::pair(sizes[b], a) < std::pair(sizes[a], b); });
  Islands islands{std::vector<uint32_t>(items), roots.size()};
  for (uint32_t island = 0; island < roots.size(); ++island) islands.of_item[roots[island]] = island;
  for (Item item = 0; item < items; ++item) islands.of_item[item] = islands.of_item[sets.find(item)];
  return islands;
}

// Adds a run of plain pairs, the commonest row, and returns where it stopped.
const Word* count_pairs(const Word* place, const Word* end, double weight, double* appearances) {
  constexpr ptrdiff_t kWordsBetweenPolls = 1 << 16;
  end = place + std::min(end - place, kWordsBetweenPolls);
  for (; place < end && *place == Row::kPairHeader; place += 3) {
    appearances[place[1]] += weight;
    appearances[place[2]] += weight;
  }
  return place;
}

// What a row's ties cost the kernel, beyond their entries. The lowest group adds no term.
size_t cost_of_ties(Row row) {
  if (row.form() != Form::tiers) return 0;
  size_t cost = 0;
  for (const size_t size : row.tier_sizes().first(row.tier_sizes().size() - 1))
    cost += size * (size < 7 ? (size_t{1} << size) / 4 : 20);
  return cost;
}

Counts count_persons(const Panel& panel, size_t first, size_t last) {
  std::vector<double> appearances(panel.items);
  Totals totals;
  double ballots = 0;
  std::pair<double, size_t> busiest;
  Pacer pacer;
  for (size_t person = first; person < last; ++person) {
    const std::span<const Word> words = panel.words_of(person);
    if (panel.weights[person] == 0 || words.empty()) continue;
    ++totals.persons;
    const double rows_before = totals.rows;
    if (person < panel.named) totals.unevenness += (panel.weights[person] - 1) * (panel.weights[person] - 1);
    const Row lead(words.data());
    const bool is_lone = lead.length() == words.size() && lead.times() <= 1;
    const size_t offered = lead.form() == Form::ballot ? panel.items : lead.size();
    totals.only_single_pairs &= is_lone && offered == 2;
    totals.only_single_picks &= is_lone && !lead.has_attributes() && offered == panel.items &&
                                lead.form() <= Form::ballot && lead.picks() == 1;

    for (const Word *place = words.data(), *end = place + words.size(); place != end;) {
      const Row row(place);
      const double weight = panel.weights[person] * row.times();
      size_t rows = 1;
      if (row.header() == Row::kPairHeader) {
        place = count_pairs(place, end, weight, appearances.data());
        rows = (place - row.words()) / 3;
      } else if (place += row.length(); row.form() == Form::ballot) {
        totals.has_ballots = true;
        ballots += weight;
      } else {
        for (const Item item : row.items()) appearances[item] += weight;
      }
      pacer.advance(rows * row.size());
      totals.has_draws |= row.is_draw();
      totals.has_weights |= row.has_weight();
      totals.rows += static_cast<double>(rows) * weight;
      totals.heaviest_row = std::max(totals.heaviest_row, weight);
      totals.entries += rows * row.size();
      totals.cost += rows * row.size() + cost_of_ties(row);
    }
    if (person < panel.named) busiest = std::max(busiest, {totals.rows - rows_before, person});
  }
  for (double& own : appearances) own += ballots;
  return {totals, std::move(appearances), busiest};
}

}  // namespace

void Islands::centre(std::span<double> utilities) const {
  const size_t components = utilities.size() / of_item.size();
  std::vector<double> means(count * components);
  std::vector<double> sizes(count);
  for (size_t item = 0; item < of_item.size(); ++item) {
    poll_at(item);
    double* mean = &means[of_item[item] * components];
    for (size_t k = 0; k < components; ++k) mean[k] += utilities[item * components + k];
    ++sizes[of_item[item]];
  }
  for (size_t cell = 0; cell < means.size(); ++cell) means[cell] /= sizes[cell / components];
  for (size_t item = 0; item < of_item.size(); ++item) {
    poll_at(item);
    const double* mean = &means[of_item[item] * components];
    for (size_t k = 0; k < components; ++k) utilities[item * components + k] -= mean[k];
  }
}

Islands find_islands(const Panel& panel) {
  DisjointSets sets(panel.items);
  search_rows(panel, [&](Row row) {
    if (row.form() == Form::ballot) {
      for (Item item = 1; item < panel.items; ++item) sets.join(0, item);
    }
    for (const Item item : row.items().subspan(1)) sets.join(row.items()[0], item);
    return sets.count() > 1;
  });
  return number_islands(sets, panel.items);
}

Islands join_islands(std::span<const uint32_t> first, std::span<const uint32_t> second) {
  DisjointSets sets(first.size());
  for (const std::span<const uint32_t> island_of : {first, second}) {
    std::vector<Item> members(first.size());  // one of each island
    for (Item item = 0; item < first.size(); ++item) members[island_of[item]] = item;
    for (Item item = 0; item < first.size(); ++item) {
      poll_at(item);
      sets.join(members[island_of[item]], item);
    }
  }
  return number_islands(sets, first.size());
}

Totals& Totals::operator+=(const Totals& other) {
  rows += other.rows;
  heaviest_row = std::max(heaviest_row, other.heaviest_row);
  unevenness += other.unevenness;
  persons += other.persons;
  entries += other.entries;
  cost += other.cost;
  has_ballots |= other.has_ballots;
  has_draws |= other.has_draws;
  has_weights |= other.has_weights;
  only_single_pairs &= other.only_single_pairs;
  only_single_picks &= other.only_single_picks;
  return *this;
}

Counts count_rows(const Panel& panel) {
  std::vector<Counts> parts(panel.words.size() > 200'000 ? 4 : 1);
  parallel_for(parts.size(), [&](size_t part) {
    parts[part] = count_persons(panel, panel.persons() * part / parts.size(),
                                panel.persons() * (part + 1) / parts.size());
  });
  Counts total = std::move(parts[0]);
  for (const Counts& part : std::span(parts).subspan(1)) {
    for (size_t item = 0; item < panel.items; ++item) total.appearances[item] += part.appearances[item];
    total += part;
    total.busiest = std::max(total.busiest, part.busiest);
  }
  return total;
}

OneSidedItems find_one_sided_items(const Panel& panel) {
  std::vector<char> won(panel.items);
  std::vector<char> lost(panel.items);
  size_t open = 2 * panel.items;
  const auto mark = [&](std::vector<char>& marks, Item item) {
    open -= std::exchange(marks[item], 1) == 0 ? 1 : 0;
  };
  bool seen_ballot = false;
  Item ballot_leader = 0;
  search_rows(panel, [&](Row row) {
    const bool outranks_unlisted = row.form() == Form::ballot && row.size() < panel.items;
    size_t placed = 0;
    row.for_each_tier([&](std::span<const Item> tier) {
      const bool is_first = placed == 0;
      placed += tier.size();
      for (const Item item : tier) {
        if (placed < row.size() || outranks_unlisted || row.form() == Form::match) mark(won, item);
        if (!is_first || row.form() == Form::match) mark(lost, item);
      }
    });
    // Only the leader of the first ballot can go on unbeaten.
    if (row.form() == Form::ballot && !std::exchange(seen_ballot, true)) {
      ballot_leader = row.items()[0];
      for (Item item = 0; item < panel.items; ++item) {
        if (item != ballot_leader) mark(lost, item);
      }
    }
    if (row.form() == Form::ballot && row.items()[0] != ballot_leader) mark(lost, ballot_leader);
    return open > 0;
  });

  OneSidedItems found;
  for (Item item = 0; item < panel.items; ++item) {
    if (won[item] != 0 && lost[item] == 0) found.unbeaten.push_back(item);
    if (won[item] == 0 && lost[item] != 0) found.winless.push_back(item);
  }
  return found;
}

}  // namespace mmnl
