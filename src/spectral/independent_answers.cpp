#include "spectral/independent_answers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "spectral/pacer.h"

namespace mmnl {
namespace {

size_t parts_of(const std::vector<Item>& order) { return std::clamp<size_t>(order.size() / 2, 1, 3); }

void append_parts(const std::vector<Item>& order, double times, Random& random, std::vector<Word>& words) {
  const size_t parts = parts_of(order);
  std::vector<size_t> part_at(order.size());
  for (size_t place = 0; place < order.size(); ++place) part_at[place] = place % parts;
  std::shuffle(part_at.begin(), part_at.end(), random);
  std::vector<Word> row;
  for (size_t part = 0; part < parts; ++part) {
    row.assign(1, 0);
    for (size_t place = 0; place < order.size(); ++place) {
      if (part_at[place] == part) row.push_back(order[place]);
    }
    row[0] = Row::make_header(Form::ranking, row.size() - 1);
    const size_t before = words.size();
    words.resize(before + row.size() + 2);
    words.resize(write_row(Row(row.data()), times, &words[before]) - words.data());
  }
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

std::vector<Item> full_order(Row row, size_t items) {
  const bool ballot = row.form() == Form::ballot;
  const bool picked = row.form() <= Form::ballot;
  if (!picked || row.picks() + 1 < (ballot ? items : row.size())) return {};
  std::vector<Item> order(row.items().begin(), row.items().end());
  if (ballot && order.size() < items) {  // the one item left out is last
    order.push_back(
        static_cast<Item>(items * (items - 1) / 2 - std::accumulate(order.begin(), order.end(), size_t{0})));
  }
  return order;
}

AnswerCounts count_answers(const Panel& panel) {
  AnswerCounts census;
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    pacer.advance(panel.words_of(person).size());
    if (independent_rows(panel.rows_of(person)) == 3) {
      census.by_rows += panel.weights[person];
      continue;
    }
    size_t parts = 0;
    for (const Row row : panel.rows_of(person)) {
      parts += parts_of(full_order(row, panel.items)) * (row.times() >= 2 ? 2 : 1);
    }
    if (parts >= 3) census.by_parts += panel.weights[person];
  }
  return census;
}

Panel split_rankings(const Panel& panel, Random& random) {
  require_memory(static_cast<double>(2 * panel.words.size() * sizeof(Word)), "splitting the rankings");
  Panel result;
  result.items = panel.items;
  result.named = panel.named;
  std::vector<Word> words;
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    const bool enough = independent_rows(panel.rows_of(person)) == 3;
    words.clear();
    for (const Row row : panel.rows_of(person)) {
      pacer.advance(row.size());
      const std::vector<Item> order = enough ? std::vector<Item>() : full_order(row, panel.items);
      if (order.empty()) {
        words.insert(words.end(), row.words(), row.words() + row.length());
      } else {
        append_parts(order, row.times(), random, words);
      }
    }
    result.add_person(words, panel.weights[person]);
  }
  return result;
}

}  // namespace mmnl
