#include "summary/neutral_order.h"

#include <cmath>
#include <numeric>

#include "summary/row_sorter.h"

namespace mmnl {
namespace {

// Sums up who placed each item where. Square roots keep different records from adding up alike.
std::vector<double> item_records(const Panel& panel) {
  std::vector<double> records(panel.items);
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    const double who = person < panel.named ? std::sqrt(static_cast<double>(person + 2)) : 1;
    for (const Row row : panel.rows_of(person)) {
      pacer.advance(row.size());
      const double weight = who * panel.weights[person] * row.times();
      auto place = static_cast<double>(row.size() * row.size());
      row.for_each_tier([&](std::span<const Item> tier) {
        const double mark = weight * std::sqrt(place += static_cast<double>(tier.size()));
        for (const Item item : tier) records[item] += mark;
      });
    }
  }
  return records;
}

std::vector<Item> number_by_record(const Panel& panel) {
  Buffer<Keyed> order;
  for (const double record : item_records(panel))
    order.push_back({falling_key(record), static_cast<Item>(order.size())});
  sort_keyed(order, std::less<>());
  std::vector<Item> numbers(panel.items);
  for (Item number = 0; number < panel.items; ++number) numbers[order[number].index] = number;
  return numbers;
}

}  // namespace

NeutralPanel in_neutral_order(const Panel& panel) {
  require_memory(static_cast<double>(3 * panel.words.size() * sizeof(Word) + 40 * panel.persons()),
                 "putting the rows in order");
  NeutralPanel neutral;
  neutral.numbers = number_by_record(panel);
  neutral.panel.items = panel.items;
  neutral.panel.features = panel.features;
  neutral.panel.traits = panel.traits;
  neutral.panel.trait_values = panel.trait_values;
  neutral.panel.named = panel.named;
  neutral.panel.words.reserve(panel.words.size());

  Panel renumbered = panel;
  const auto pattern = [&](uint32_t person) { return Row(renumbered.words_of(person).data()); };
  const RowKey key_of(panel.items);
  RowSorter sorter(panel.items);
  Buffer<Keyed> anonymous;
  for (uint32_t person = 0; person < panel.persons(); ++person) {
    Word* const first = renumbered.words.data() + panel.starts[person];
    Word* place = first;
    for (const Row row : panel.rows_of(person)) place = renumber_row(row, neutral.numbers.data(), place);
    place = sorter.sort({first, place}, first);
    if (person < panel.named) {
      neutral.panel.add_person({first, place}, panel.weights[person]);
    } else {
      anonymous.push_back({key_of(pattern(person)), person});
    }
  }
  sort_keyed(anonymous, [&](uint32_t a, uint32_t b) {
    const std::strong_ordering order = compare_patterns(pattern(a), pattern(b));
    return std::is_eq(order) ? panel.weights[a] < panel.weights[b] : std::is_lt(order);
  });
  for (const Keyed person : anonymous) {
    poll_at(neutral.panel.persons());
    neutral.panel.add_person(renumbered.words_of(person.index), panel.weights[person.index]);
  }
  return neutral;
}

}  // namespace mmnl
