#include "chunks/table_counts.h"

#include <numeric>

#include "base/host.h"

namespace mmnl {
namespace {

constexpr uint8_t kHasWon = 1;
constexpr uint8_t kHasLost = 2;

std::vector<uint8_t> outcomes_of(const Panel& panel, const Counts& counts) {
  std::vector<uint8_t> outcomes(panel.items);
  for (Item item = 0; item < panel.items; ++item)
    outcomes[item] = counts.appearances[item] > 0 ? kHasWon | kHasLost : 0;
  const OneSidedItems one_sided = find_one_sided_items(panel);
  for (const Item item : one_sided.unbeaten) outcomes[item] = kHasWon;
  for (const Item item : one_sided.winless) outcomes[item] = kHasLost;
  return outcomes;
}

}  // namespace

TableCounts::TableCounts(size_t items) : outcomes_(items) {
  require_memory(static_cast<double>(items * (sizeof(OrderlessSum) + 40)), "counting the items' appearances");
  appearances_.resize(items);
  islands_ = {std::vector<uint32_t>(items), items};
  std::iota(islands_.of_item.begin(), islands_.of_item.end(), 0);
}

Question TableCounts::question() {
  return {Topic::counts, [](ByteWriter&) {}, [this](ByteReader& in, std::string_view) { add(in); }};
}

void TableCounts::add(ByteReader& reply) {
  const auto amount = [&](double value) {
    reply.require(std::isfinite(value) && value >= 0, "a count is out of range");
    return value;
  };
  people_.add(amount(reply.get<double>()));
  const Totals totals{.rows = amount(reply.get<double>()),
                      .heaviest_row = amount(reply.get<double>()),
                      .unevenness = amount(reply.get<double>()),
                      .persons = reply.get<uint64_t>(),
                      .entries = reply.get<uint64_t>(),
                      .cost = reply.get<uint64_t>(),
                      .has_ballots = reply.get<uint8_t>() != 0,
                      .has_draws = reply.get<uint8_t>() != 0,
                      .has_weights = reply.get<uint8_t>() != 0,
                      .only_single_pairs = reply.get<uint8_t>() != 0,
                      .only_single_picks = reply.get<uint8_t>() != 0};
  totals_ += totals;
  rows_.add(totals.rows);
  unevenness_.add(totals.unevenness);

  const size_t items = outcomes_.size();
  const auto appearances = get_sized<std::vector<double>>(reply, items);
  const auto outcomes = get_sized<std::vector<uint8_t>>(reply, items);
  const auto islands = get_sized<std::vector<uint32_t>>(reply, items);
  for (size_t item = 0; item < items; ++item) {
    poll_at(item);
    appearances_[item].add(amount(appearances[item]));
    outcomes_[item] |= outcomes[item];
    reply.require(islands[item] < items, "an island is out of range");
  }
  if (islands_.count > 1) islands_ = join_islands(islands_.of_item, islands);
}

Counts TableCounts::counts() const {
  Counts counts{totals_, {}};
  counts.rows = rows_.value();
  counts.unevenness = unevenness_.value();
  for (const OrderlessSum& sum : appearances_) {
    poll_at(counts.appearances.size());
    counts.appearances.push_back(sum.value());
  }
  return counts;
}

OneSidedItems TableCounts::one_sided_items() const {
  OneSidedItems found;
  for (Item item = 0; item < outcomes_.size(); ++item) {
    if (outcomes_[item] == kHasWon) found.unbeaten.push_back(item);
    if (outcomes_[item] == kHasLost) found.winless.push_back(item);
  }
  return found;
}

Reply reply_with_counts(const Chunk& chunk) {
  const Panel& panel = chunk.summary.panel;
  Counts counts = count_rows(panel);
  std::vector<uint8_t> outcomes = chunk.to_table_order(outcomes_of(panel, counts));
  counts.appearances = chunk.to_table_order(counts.appearances);
  return [people = panel.people(), counts = std::move(counts), outcomes = std::move(outcomes),
          islands = chunk.to_table_order(find_islands(panel).of_item)](ByteWriter& out) {
    out.put(people);
    out.put(counts.rows);
    out.put(counts.heaviest_row);
    out.put(counts.unevenness);
    for (const uint64_t count : {counts.persons, counts.entries, counts.cost}) out.put(count);
    for (const bool flag : {counts.has_ballots, counts.has_draws, counts.has_weights,
                            counts.only_single_pairs, counts.only_single_picks})
      out.put<uint8_t>(flag ? 1 : 0);
    out.put_array(counts.appearances);
    out.put_array(outcomes);
    out.put_array(islands);
  };
}

}  // namespace mmnl
