#include "search/sample.h"

#include <algorithm>
#include <numeric>

#include "base/host.h"
#include "base/random.h"
#include "base/sort.h"
#include "summary/neutral_order.h"
#include "summary/row_order.h"

namespace mmnl {
namespace {

// With this many entries for each of its utilities, an item marks the components clearly.
constexpr double kEntriesPerUtility = 100;
constexpr double kFewestEntries = 100'000;
constexpr double kFewestPersonsPerComponent = 500;

// Draws persons in proportion to their weight. A person heavy enough to be certain keeps it; the others stand
// for those left out. Weights are then scaled by the fraction, so that the sample claims no more than it
// knows.
Panel draw_persons(const Panel& whole, double fraction, const std::vector<Item>& numbers, Random& random) {
  double total = 0;
  for (const double weight : whole.weights) total += weight;
  const double unit = total / static_cast<double>(whole.persons());
  Panel panel;
  std::vector<Word> rows;
  // Systematic sampling: canonical order then stratifies the sample.
  double due = draw_uniform(random);
  for (size_t person = 0; person < whole.persons(); ++person) {
    poll_at(person);
    const double chance = std::min(1.0, fraction * whole.weights[person] / unit);
    if ((due -= chance) >= 0) continue;
    due += 1;
    rows.resize(whole.words_of(person).size());
    Word* place = rows.data();
    for (const Row row : whole.rows_of(person)) place = renumber_row(row, numbers.data(), place);
    panel.add_person(rows, fraction * whole.weights[person] / chance);
    panel.named += person < whole.named ? 1 : 0;
  }
  return panel;
}

}  // namespace

double typical_exposure(std::vector<double> exposures) {
  const double mark = 0.4 * std::accumulate(exposures.begin(), exposures.end(), 0.0);
  sort_polling(exposures.begin(), exposures.end(), std::greater<>());
  double passed = 0;
  return *std::find_if(exposures.begin(), exposures.end() - 1,
                       [&](double own) { return (passed += own) >= mark; });
}

Sample::Sample(const Evidence& whole, const SearchOptions& options, double scale) : whole_(whole) {
  const Counts& counts = whole.counts;
  const size_t components = options.components;
  const auto entries = static_cast<double>(counts.entries);
  if (entries < 2 * kFewestEntries) {
    // Quick searches are of folds, which were dealt in that order.
    if (options.effort == Effort::quick) return;
    NeutralPanel neutral = in_neutral_order(whole.panel);
    numbers_ = std::move(neutral.numbers);
    part_.emplace(panel_ = std::move(neutral.panel));
    return;
  }
  double total = 0;
  for (const double appearances : counts.appearances) total += appearances;
  const double entries_per_appearance = entries / total;
  const double wanted = kEntriesPerUtility * static_cast<double>(components);
  const double fraction =
      scale * std::max({wanted / (entries_per_appearance * typical_exposure(counts.appearances)),
                        kFewestEntries / static_cast<double>(counts.cost),
                        kFewestPersonsPerComponent * static_cast<double>(components) /
                            static_cast<double>(whole.panel.persons())});
  if (fraction > 0.5) return;
  is_whole_ = false;

  // Ballots need every item kept apart.
  const double rare = counts.has_ballots ? 0 : wanted / 10 / (fraction * entries_per_appearance);
  const auto kept = static_cast<Item>(std::count_if(counts.appearances.begin(), counts.appearances.end(),
                                                    [&](double own) { return own >= rare; }));
  numbers_.reserve(whole.panel.items);
  Item next = 0;
  for (const double appearances : counts.appearances) numbers_.push_back(appearances >= rare ? next++ : kept);
  Random random = random_stream(options.seed, 0);
  panel_ = draw_persons(whole.panel, fraction, numbers_, random);
  panel_.items = std::min<size_t>(whole.panel.items, kept + 1);
  part_.emplace(panel_);
}

Mixture Sample::narrow(const Mixture& mixture) const {
  if (!part_) return mixture;
  Mixture result(panel_.items, mixture.components());
  result.shares = mixture.shares;
  std::vector<double> merged(panel_.items);
  for (const Item number : numbers_) ++merged[number];
  for (size_t item = 0; item < numbers_.size(); ++item) {
    for (size_t k = 0; k < mixture.components(); ++k) {
      result.utility(numbers_[item], k) += mixture.utility(item, k) / merged[numbers_[item]];
    }
  }
  return result;
}

Mixture Sample::widen(const Mixture& mixture) const {
  if (!part_) return mixture;
  Mixture result(numbers_.size(), mixture.components());
  result.shares = mixture.shares;
  for (size_t item = 0; item < numbers_.size(); ++item) {
    for (size_t k = 0; k < mixture.components(); ++k)
      result.utility(item, k) = mixture.utility(numbers_[item], k);
  }
  return result;
}

}  // namespace mmnl
