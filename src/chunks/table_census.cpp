#include "chunks/table_census.h"

#include <numeric>

#include "base/host.h"

namespace mmnl {
namespace {

constexpr uint8_t kHasWon = 1;
constexpr uint8_t kHasLost = 2;

std::vector<uint8_t> outcomes_of(const Panel& panel, const Census& census) {
  std::vector<uint8_t> outcomes(panel.items);
  for (Item item = 0; item < panel.items; ++item)
    outcomes[item] = census.appearances[item] > 0 ? kHasWon | kHasLost : 0;
  const OneSidedItems one_sided = find_one_sided_items(panel);
  for (const Item item : one_sided.unbeaten) outcomes[item] = kHasWon;
  for (const Item item : one_sided.winless) outcomes[item] = kHasLost;
  return outcomes;
}

}  // namespace

TableCensus::TableCensus(size_t items) : outcomes_(items) {
  require_memory(static_cast<double>(items * (sizeof(OrderlessSum) + 40)), "counting the items' appearances");
  appearances_.resize(items);
  islands_ = {std::vector<uint32_t>(items), items};
  std::iota(islands_.of_item.begin(), islands_.of_item.end(), 0);
}

Question TableCensus::question() {
  return {Topic::census, [](ByteWriter&) {}, [this](ByteReader& in, std::string_view) { add(in); }};
}

void TableCensus::add(ByteReader& reply) {
  const auto amount = [&](double value) {
    reply.require(std::isfinite(value) && value >= 0, "a count is out of range");
    return value;
  };
  people_.add(amount(reply.get<double>()));
  const Totals totals{.rows = amount(reply.get<double>()),
                      .heaviest_row = amount(reply.get<double>()),
                      .persons = reply.get<uint64_t>(),
                      .entries = reply.get<uint64_t>(),
                      .cost = reply.get<uint64_t>(),
                      .has_ballots = reply.get<uint8_t>() != 0,
                      .only_single_pairs = reply.get<uint8_t>() != 0,
                      .only_single_picks = reply.get<uint8_t>() != 0};
  counts_ += totals;
  rows_.add(totals.rows);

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

Census TableCensus::census() const {
  Census census{counts_, {}};
  census.rows = rows_.value();
  for (const OrderlessSum& sum : appearances_) {
    poll_at(census.appearances.size());
    census.appearances.push_back(sum.value());
  }
  return census;
}

OneSidedItems TableCensus::one_sided_items() const {
  OneSidedItems found;
  for (Item item = 0; item < outcomes_.size(); ++item) {
    if (outcomes_[item] == kHasWon) found.unbeaten.push_back(item);
    if (outcomes_[item] == kHasLost) found.winless.push_back(item);
  }
  return found;
}

Reply reply_with_census(const Chunk& chunk) {
  const Panel& panel = chunk.summary.panel;
  Census census = take_census(panel);
  std::vector<uint8_t> outcomes = chunk.to_table_order(outcomes_of(panel, census));
  census.appearances = chunk.to_table_order(census.appearances);
  return [people = panel.people(), census = std::move(census), outcomes = std::move(outcomes),
          islands = chunk.to_table_order(find_islands(panel).of_item)](ByteWriter& out) {
    out.put(people);
    out.put(census.rows);
    out.put(census.heaviest_row);
    for (const uint64_t count : {census.persons, census.entries, census.cost}) out.put(count);
    for (const bool flag : {census.has_ballots, census.only_single_pairs, census.only_single_picks})
      out.put<uint8_t>(flag ? 1 : 0);
    out.put_array(census.appearances);
    out.put_array(outcomes);
    out.put_array(islands);
  };
}

}  // namespace mmnl
