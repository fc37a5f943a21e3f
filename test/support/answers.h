#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/random.h"
#include "summary/accumulator.h"

namespace mmnl::test {

// A table row as its user means it. Reference calculations read this, and never the Row that is made of it.
struct Answer {
  enum class Kind { pair, ranking, choice, top_k, ballot, match, best_worst, worst, rated };
  static constexpr size_t kKinds = 9;

  Kind kind;
  std::vector<Item> shown;           // the picked first; in best_worst the worst is second
  size_t picks = 0;                  // of a pair, ranking, choice, top_k or ballot
  std::vector<double> numbers = {};  // a match's outcome, or the ratings
  std::optional<int64_t> respondent = {};
  double times = 1;
};

Answer random_answer(Answer::Kind kind, size_t items, Random& random);

struct Survey {
  size_t items = 9;
  size_t rows = 80;
  size_t respondents = 12;                // a quarter of the rows are anonymous besides
  std::vector<double> times = {1.0};      // to draw from
  std::optional<Answer::Kind> kind = {};  // or a mix of all
};

std::vector<Answer> random_answers(const Survey& survey, Random& random);

// An item's id is its number, so a summary that names every item numbers them as the answers do.
void add_answers(std::span<const Answer> answers, Accumulator& state);
Summary summarise(std::span<const Answer> answers);

// How high the answer places each item that it speaks of. A match places its two alike.
std::vector<std::optional<double>> levels_of(const Answer& answer, size_t items);

// From the model's definition, with ties as a sum over all their orderings. `weights` are exp(utility).
long double log_probability_of(const Answer& answer, std::span<const long double> weights);

}  // namespace mmnl::test
