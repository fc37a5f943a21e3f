#include "search/sample.h"

#include <algorithm>
#include <numeric>

#include "base/sort.h"
#include "summary/neutral_order.h"
#include "summary/sampling.h"

namespace mmnl {
namespace {

// With this many entries for each of its utilities, an item marks the components clearly.
constexpr double kEntriesPerUtility = 100;
constexpr double kFewestEntries = 100'000;
constexpr double kFewestPersonsPerComponent = 500;

}  // namespace

double typical_appearances(std::vector<double> appearances) {
  const double mark = 0.4 * std::accumulate(appearances.begin(), appearances.end(), 0.0);
  sort_polling(appearances.begin(), appearances.end(), std::greater<>());
  double passed = 0;
  return *std::find_if(appearances.begin(), appearances.end() - 1,
                       [&](double own) { return (passed += own) >= mark; });
}

Sample::Sample(const Evidence& whole, size_t components, double scale, uint64_t seed) : whole_(whole) {
  const Counts& counts = whole.counts;
  const auto entries = static_cast<double>(counts.entries);
  if (entries < 2 * kFewestEntries) {
    if (components == 1) return;
    NeutralPanel neutral = in_neutral_order(whole.panel);
    numbers_ = std::move(neutral.numbers);
    part_.emplace(panel_ = std::move(neutral.panel));
    return;
  }
  const auto size = static_cast<double>(components);
  const double wanted =  // appearances of an item
      kEntriesPerUtility * size * std::reduce(counts.appearances.begin(), counts.appearances.end()) / entries;
  const double fraction =
      scale * std::max({wanted / typical_appearances(counts.appearances),
                        kFewestEntries / static_cast<double>(counts.cost),
                        kFewestPersonsPerComponent * size / static_cast<double>(whole.panel.persons())});
  if (fraction > 0.5) return;

  // Ballots need every item kept apart.
  const auto is_common = [&](double own) { return counts.has_ballots || fraction * own >= wanted / 10; };
  const auto common = std::count_if(counts.appearances.begin(), counts.appearances.end(), is_common);
  Item next = 0;
  for (const double own : counts.appearances) numbers_.push_back(is_common(own) ? next++ : common);
  Random random = random_stream(seed, 0);
  part_.emplace(panel_ =
                    reweighted(whole.panel, draw_sample(whole.panel.weights, fraction, random), numbers_));
}

Parameters Sample::narrow(const Parameters& parameters) const {
  if (!part_) return parameters;
  std::vector<Item> sources(panel_.items);
  for (Item item = 0; item < numbers_.size(); ++item) sources[numbers_[item]] = item;
  return parameters.over_items(sources);
}

}  // namespace mmnl
