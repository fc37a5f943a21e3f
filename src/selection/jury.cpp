#include "selection/jury.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/pacer.h"
#include "search/sample.h"
#include "selection/folds.h"
#include "summary/layers.h"
#include "summary/neutral_order.h"
#include "summary/sampling.h"

namespace mmnl {
namespace {

double answers_of(const Panel& panel, size_t person) {
  double answers = 0;
  for (size_t rows = 0; const Row row : panel.rows_of(person)) {
    poll_at(rows++);
    answers += row.answers();
  }
  return answers;
}

// Ten times what the median named respondent gave.
double most_answers(const Panel& panel) {
  std::vector<double> answers;
  for (size_t person = 0; person < panel.named; person += 1 + panel.named / 1000)
    answers.push_back(answers_of(panel, person));
  if (answers.empty()) return HUGE_VAL;
  const auto middle = answers.begin() + std::ssize(answers) / 2;
  std::nth_element(answers.begin(), middle, answers.end());
  return 10 * std::max(10.0, *middle);
}

// Appends a person's decisive answers, at even steps if they are more than `most`, without those whose weight
// is far below their heaviest. Returns that weight.
double append_answers(const Panel& panel, size_t person, double most, Buffer<Word>& words) {
  constexpr double kFaded = 1.0 / 8;
  double heaviest = 0;
  size_t longest_list = 0;
  for (const Row row : panel.rows_of(person)) {
    heaviest = std::max(heaviest, row.weight());
    if (row.is_nested()) longest_list = std::max(longest_list, row.size());
  }
  const double kept = std::min(1.0, most / answers_of(panel, person));
  double due = 0.5;
  for (const Row row : panel.rows_of(person)) {
    if (row.is_draw() || (row.is_nested() ? row.size() < longest_list : row.weight() < kFaded * heaviest))
      continue;
    const double copies = std::floor(due += kept * row.answers());
    due -= copies;
    if (copies > 0) append_answer(row, copies, words);
  }
  return heaviest;
}

Panel evened(const Panel& panel) {
  Panel even;
  even.items = panel.items;
  even.features = panel.features;
  const double most = most_answers(panel);
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    pacer.advance(panel.words_of(person).size());
    const double weight = panel.weights[person] * append_answers(panel, person, most, even.words);
    if (even.words.size() == even.starts.back()) continue;
    even.add_person({}, weight);
    even.named += person < panel.named ? 1 : 0;
  }
  // Kish's design effect.
  double variance = 0;
  for (size_t person = 0; person < even.persons(); ++person) variance += even.variance_weight(person);
  const double scale = std::reduce(even.weights.begin(), even.weights.end()) / variance;
  for (double& weight : even.weights) weight *= scale;
  return even;
}

}  // namespace

Jury draw_jury(const Evidence& evidence) {
  constexpr size_t kUsualComponents = 6;
  // Counting components takes more of a long tail than finding a known number does.
  constexpr double kHead = 0.52;
  constexpr double kFewestPersons = 8000;
  constexpr double kFewestAppearances = 30;
  constexpr double kAffordableCost = 400'000;
  const double fraction = std::max(sample_fraction(evidence, kUsualComponents, kHead),
                                   std::min(kFewestPersons / static_cast<double>(evidence.panel.persons()),
                                            kAffordableCost / static_cast<double>(evidence.counts.cost)));
  Random random = random_stream(0, 0);
  const Panel jury =
      fraction < 0.7 ? evened(thin_panel(evidence.panel, fraction, random)) : evened(evidence.panel);
  const Counts counts = count_rows(jury);
  if (counts.persons == 0) return {jury, {}};
  std::vector<Item> numbers =
      merge_rare_items(counts, std::max(kFewestAppearances, typical_appearances(counts.appearances) / 20));
  NeutralPanel neutral = in_neutral_order(reweighted(jury, jury.weights, numbers));
  for (Item& number : numbers) number = neutral.numbers[number];
  return {std::move(neutral.panel), std::move(numbers)};
}

std::vector<Prolific> find_prolific(const Panel& panel) {
  constexpr double kLeastPart = 0.05;
  std::vector<Prolific> found;
  const double most = most_answers(panel);
  double total =
      std::reduce(panel.weights.begin() + static_cast<ptrdiff_t>(panel.named), panel.weights.end());
  for (size_t person = 0; person < panel.named; ++person) {
    poll_at(person);
    const double answers = answers_of(panel, person);
    total += panel.weights[person] * answers;
    if (answers > most) found.push_back({person, panel.weights[person] * answers});
  }
  for (Prolific& own : found) own.part /= total;
  std::erase_if(found, [](const Prolific& own) { return own.part < kLeastPart; });
  std::ranges::stable_sort(found, std::greater<>(), &Prolific::part);
  return found;
}

}  // namespace mmnl
