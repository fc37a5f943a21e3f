#include "search/sample.h"

#include <algorithm>
#include <numeric>

#include "base/host.h"
#include "summary/neutral_order.h"
#include "summary/sampling.h"

namespace mmnl {
namespace {

// With this many entries for each of its utilities, an item marks the components clearly.
constexpr double kEntriesPerUtility = 100;
constexpr double kFewestEntries = 100'000;
constexpr double kFewestPersonsPerComponent = 500;

double appearances_wanted(const Counts& counts, size_t components) {
  return kEntriesPerUtility * static_cast<double>(components) *
         std::reduce(counts.appearances.begin(), counts.appearances.end()) /
         static_cast<double>(counts.entries);
}

// Picks from all the items are ballots, whose passes leave out the items that were not picked.
std::optional<Panel> as_ballots(const Panel& panel) {
  const auto is_ballot = [&](Row row) {
    return row.form() <= Form::top_k && row.size() == panel.items && !row.has_attributes() &&
           !row.has_times();
  };
  for (const Row row : Rows(panel.words)) {
    if (!is_ballot(row)) return std::nullopt;
  }
  Panel ballots = panel;
  ballots.words.clear();
  for (size_t person = 0; person < panel.persons(); ++person) {
    poll_at(person);
    for (const Row row : panel.rows_of(person)) {
      const size_t listed = row.form() == Form::ranking ? row.size() : row.picks();
      ballots.words.push_back(Row::make_header(Form::ballot, listed));
      ballots.words.insert(ballots.words.end(), row.items().data(), row.items().data() + listed);
    }
    ballots.starts[person + 1] = static_cast<uint32_t>(ballots.words.size());
  }
  return ballots;
}

}  // namespace

double typical_appearances(std::vector<double> appearances, double head) {
  const double mark = head * std::accumulate(appearances.begin(), appearances.end(), 0.0);
  // Bisection, with a partial sort of what is still in doubt.
  auto first = appearances.begin();
  double passed = 0;
  for (auto last = appearances.end(); last - first > 1;) {
    poll();
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, std::greater<>());
    const double upper = std::accumulate(first, middle, passed);
    if (upper >= mark) {
      last = middle;
    } else {
      passed = upper;
      first = middle;
    }
  }
  return *first;
}

double sample_fraction(const Evidence& evidence, size_t components, double head) {
  const Counts& counts = evidence.counts;
  return std::max({appearances_wanted(counts, components) / typical_appearances(counts.appearances, head),
                   kFewestEntries / static_cast<double>(counts.cost),
                   kFewestPersonsPerComponent * static_cast<double>(components) /
                       static_cast<double>(evidence.panel.persons())});
}

std::vector<Item> merge_rare_items(const Counts& counts, double fewest) {
  // Ballots need every item kept apart.
  const auto is_common = [&](double own) { return counts.has_ballots || own >= fewest; };
  const auto common = std::ranges::count_if(counts.appearances, is_common);
  std::vector<Item> numbers;
  for (Item next = 0; const double own : counts.appearances)
    numbers.push_back(is_common(own) ? next++ : common);
  return numbers;
}

Sample::Sample(const Evidence& whole, size_t components, double scale, uint64_t seed) : whole_(whole) {
  Random random = random_stream(seed, 0);
  draw_part(components, scale, random);
  const Counts& counts = whole.counts;
  const auto entries = static_cast<double>(counts.entries);
  if (components == 1 || entries < kFewestEntries / 4) return;
  const double of_whole =
      std::max({appearances_wanted(counts, components) / typical_appearances(counts.appearances),
                kFewestEntries / 8 / entries,
                kFewestPersonsPerComponent / 2 * static_cast<double>(components) /
                    static_cast<double>(counts.persons)});
  const double fraction =
      scale * of_whole * static_cast<double>(counts.persons) / static_cast<double>(evidence().counts.persons);
  if (fraction < 0.5)
    glimpse_ = reweighted(evidence().panel, draw_sample(evidence().panel.weights, fraction, random));
}

void Sample::draw_part(size_t components, double scale, Random& random) {
  const Counts& counts = whole_.counts;
  const auto entries = static_cast<double>(counts.entries);
  if (entries < 2 * kFewestEntries) {
    if (components == 1) return;
    const std::optional<Panel> ballots = as_ballots(whole_.panel);
    NeutralPanel neutral = in_neutral_order(ballots ? *ballots : whole_.panel);
    numbers_ = std::move(neutral.numbers);
    part_.emplace(panel_ = std::move(neutral.panel));
    return;
  }
  const double fraction = scale * sample_fraction(whole_, components);
  const double fewest = appearances_wanted(counts, components) / 10;
  if (fraction <= 0.5) {
    numbers_ = merge_rare_items(counts, fewest / fraction);
    part_.emplace(
        panel_ = reweighted(whole_.panel, draw_sample(whole_.panel.weights, fraction, random), numbers_));
  } else if (components > 1) {
    // Everybody is needed, but not a long tail.
    numbers_ = merge_rare_items(counts, std::min(fewest, typical_appearances(counts.appearances)) / scale);
    if (4 * size_t{std::ranges::max(numbers_)} < whole_.panel.items)
      part_.emplace(panel_ = reweighted(whole_.panel, whole_.panel.weights, numbers_));
  }
}

Parameters Sample::narrow(const Parameters& parameters) const {
  if (!part_) return parameters;
  std::vector<Item> sources(panel_.items);
  for (Item item = 0; item < numbers_.size(); ++item) sources[numbers_[item]] = item;
  return parameters.over_items(sources);
}

}  // namespace mmnl
