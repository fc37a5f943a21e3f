#pragma once

#include <span>
#include <vector>

#include "base/buffer.h"
#include "summary/row.h"

namespace mmnl {

// People and their rows, over items numbered from 0: all that a fit reads. Named respondents come first. Each
// later person is an anonymous pattern: one row, given by `weight` people.
struct Panel {
  size_t items = 0;
  size_t features = 0;  // that the rows' attributes name, standardised
  size_t traits = 0;
  size_t named = 0;
  Buffer<Word> words;
  Buffer<uint32_t> starts{0};  // of each person's rows in `words`, and the end
  Buffer<double> weights;      // multiply a person's log-likelihood: a survey weight, or a count of people
  Buffer<float> trait_values;  // of each named respondent, standardised; anonymous people are average

  [[nodiscard]] size_t persons() const { return weights.size(); }
  [[nodiscard]] std::span<const Word> words_of(size_t person) const {
    return {words.data() + starts[person], words.data() + starts[person + 1]};
  }
  [[nodiscard]] Rows rows_of(size_t person) const { return Rows(words_of(person)); }

  [[nodiscard]] double trait_of(size_t person, size_t trait) const {
    return person < named ? trait_values[person * traits + trait] : 0;
  }

  // The number of people, which the weights add up to.
  [[nodiscard]] double people() const {
    auto total = static_cast<double>(named);
    for (size_t person = named; person < persons(); ++person) total += weights[person];
    return total;
  }

  // The factor of a person's square in a variance. A survey weight scales one observation; a count repeats
  // it.
  [[nodiscard]] double variance_weight(size_t person) const {
    return person < named ? weights[person] * weights[person] : weights[person];
  }

  void add_person(std::span<const Word> rows, double weight) {
    words.insert(words.end(), rows.begin(), rows.end());
    starts.push_back(static_cast<uint32_t>(words.size()));
    weights.push_back(weight);
  }

  bool operator==(const Panel&) const = default;
};

}  // namespace mmnl
