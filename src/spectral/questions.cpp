#include "spectral/questions.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/pacer.h"

namespace mmnl {

// The same for any order of the items. Two sets that collide merely share a view.
uint64_t Questions::key_of(Row row) {
  uint64_t key = 0;
  for (const Item item : row.items()) {
    const uint64_t spread = (item + uint64_t{1}) * 0x9E3779B97F4A7C15;
    key += spread * (spread >> 32);
  }
  return key;
}

Questions::Questions(const Panel& panel) {
  constexpr size_t kMostQuestions = 50'000;
  double repeats = 0;
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    double times = 0;
    for (const Row row : panel.rows_of(person)) times += row.times();
    const double weight = times > 1 ? panel.weights[person] : 0;
    for (const Row row : panel.rows_of(person)) {
      pacer.advance(row.size());
      if (row.form() == Form::ballot || questions_.size() == kMostQuestions) return;
      Question& question = questions_[key_of(row)];
      if (weight == 0) continue;
      const double earlier = question.last_person == person ? question.last_times : 0;
      repeats +=
          weight * row.times() * (2 * earlier + std::max(row.times() - 1, 0.0)) / std::max(times - 1, 1.0);
      question = {question.answers + weight * row.times(), person, earlier + row.times()};
      answers_ += weight * row.times();
    }
  }
  if (!(answers_ > 0)) return;

  // Dealing them in order of frequency makes the views alike.
  std::vector<std::pair<double, uint64_t>> order;
  order.reserve(questions_.size());
  for (const auto& [key, question] : questions_) order.emplace_back(question.answers / answers_, key);
  std::sort(order.begin(), order.end());
  double by_chance = 0;
  for (size_t place = 0; place < order.size(); ++place) {
    by_chance += order[place].first * order[place].first;
    questions_[order[place].second].view = place % 3;
  }
  dependence_ = std::abs(by_chance - repeats / answers_);
}

}  // namespace mmnl
