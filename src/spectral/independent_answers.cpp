#include "spectral/independent_answers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/pacer.h"
#include "moments/ranking_sums.h"

namespace mmnl {
namespace {

// Whether the row orders all of its items. A ballot does if it leaves at most one item out.
bool is_full_order(Row row, size_t items) {
  return row.form() <= Form::ballot && row.picks() + 1 >= (row.form() == Form::ballot ? items : row.size());
}

size_t order_length(Row row, size_t items) { return row.form() == Form::ballot ? items : row.size(); }

// Calls visit(order, weight) for each full order. A person's rows share a weight of at most two rows.
template <class Visit>
void for_each_ranking(const Panel& panel, const Visit& visit) {
  std::vector<Item> order;
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    double times = 0;
    for (const Row row : panel.rows_of(person)) times += row.times();
    const double weight = panel.weights[person] / std::max(times / 2, 1.0);
    for (const Row row : panel.rows_of(person)) {
      pacer.advance(16 * row.size());
      if (!is_full_order(row, panel.items)) continue;
      order.assign(row.items().begin(), row.items().end());
      if (order.size() < order_length(row, panel.items)) {
        order.push_back(static_cast<Item>(choose(panel.items, 2) -
                                          std::accumulate(order.begin(), order.end(), size_t{0})));
      }
      if (order.size() >= 2) visit(order, weight * row.times());
    }
  }
}

// Deals the items into three views in order of how often they are ranked, so that the views are alike.
std::vector<uint8_t> deal_views(const Panel& panel) {
  std::vector<std::pair<double, Item>> counts(panel.items);
  for (Item item = 0; item < panel.items; ++item) counts[item].second = item;
  for_each_ranking(panel, [&](const std::vector<Item>& order, double weight) {
    for (const Item item : order) counts[item].first += weight;
  });
  size_t comparisons = 0;
  std::sort(counts.begin(), counts.end(), [&](const auto& left, const auto& right) {
    poll_at(comparisons++);
    return left < right;
  });
  std::vector<uint8_t> view_of(panel.items);
  for (size_t place = 0; place < counts.size(); ++place) view_of[counts[place].second] = place % 3;
  return view_of;
}

void append_ranking(std::span<const Item> order, std::vector<Word>& words) {
  words.push_back(Row::make_header(Form::ranking, order.size()));
  words.insert(words.end(), order.begin(), order.end());
}

}  // namespace

size_t independent_rows(Rows rows) {
  double count = 0;
  for (const Row row : rows) {
    count += std::max(std::floor(row.times()), 1.0);
    if (count >= 3) return 3;
  }
  return static_cast<size_t>(count);
}

bool rests_on_lone_rankings(const Panel& panel) {
  double lead = 0;
  for (size_t person = 0; person < panel.persons(); ++person) {
    poll_at(person);
    if (independent_rows(panel.rows_of(person)) == 3) {
      lead -= panel.weights[person];
      continue;
    }
    bool is_long = false;
    for (const Row row : panel.rows_of(person)) {
      is_long |= is_full_order(row, panel.items) && order_length(row, panel.items) >= 6;
    }
    if (is_long) lead += panel.weights[person];
  }
  return lead > 0;
}

double sum_rankings(const Panel& panel, Random& random, MomentSums& sums) {
  constexpr size_t kLongest =
      12;  // a ranking costs the sixth power of its length, so longer ones go in halves
  constexpr double kRoom = 1e11;
  const double scale = kRoom / std::accumulate(panel.weights.begin(), panel.weights.end(), 1.0);
  sums.grow(panel.items);
  RankingSums rankings(sums);
  std::vector<Item> halves;
  for_each_ranking(panel, [&](const std::vector<Item>& order, double weight) {
    if (order.size() <= kLongest) return rankings.add(order, scale * weight);
    halves.clear();
    std::sample(order.begin(), order.end(), std::back_inserter(halves), order.size() / 2, random);
    size_t matched = 0;
    for (const Item item : order) {
      if (matched < order.size() / 2 && halves[matched] == item) {
        ++matched;
      } else {
        halves.push_back(item);
      }
    }
    rankings.add(std::span(halves).first(matched), scale * weight);
    rankings.add(std::span(halves).subspan(matched), scale * weight);
  });
  rankings.flush();
  return scale * kWeightOfOne;
}

Views::Views(const Panel& panel) : view_of(deal_views(panel)) {
  require_memory(static_cast<double>(8 * panel.words.size() * sizeof(Word)), "splitting the rankings");
  inside.items = outside.items = panel.items;
  std::array<std::vector<Item>, 2> parts;
  std::array<std::vector<Word>, 2> rows;
  for_each_ranking(panel, [&](const std::vector<Item>& order, double weight) {
    for (auto& words : rows) words.clear();
    for (uint8_t view = 0; view < 3; ++view) {
      if (order.size() > 4096) poll();
      for (auto& part : parts) part.clear();
      for (const Item item : order) parts[view_of[item] == view ? 0 : 1].push_back(item);
      if (parts[0].size() < 2 || parts[1].size() < 2) continue;
      for (size_t side = 0; side < 2; ++side) append_ranking(parts[side], rows[side]);
    }
    inside.add_person(rows[0], weight);
    outside.add_person(rows[1], weight);
  });
}

}  // namespace mmnl
