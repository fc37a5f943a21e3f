#include "summary/sampling.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/pacer.h"
#include "summary/row_order.h"

namespace mmnl {

std::vector<double> draw_sample(std::span<const double> weights, double fraction, Random& random) {
  const auto persons = static_cast<double>(weights.size() - std::count(weights.begin(), weights.end(), 0));
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / persons;
  std::vector<double> drawn(weights.size());
  const auto probability_of = [&](size_t person) {
    return fraction >= 1 ? 1 : std::min(1.0, fraction * (1 + weights[person] / mean) / 2);
  };
  const auto take = [&](size_t person) {
    drawn[person] = fraction / probability_of(person) * weights[person];
  };
  // The pivotal method (Deville and Tillé 1998) spreads its draws evenly. So would every nth person, but ids
  // that were dealt in turn could then hide whole groups.
  size_t holder = 0;  // of the probability that is left over
  double left = 0;
  for (size_t person = 0; person < weights.size(); ++person) {
    poll_at(person);
    if (weights[person] == 0) continue;
    const double own = probability_of(person);
    const double uniform = draw_uniform(random);
    if ((left += own) < 1) {
      if (uniform * left < own) holder = person;
      continue;
    }
    take(uniform * (2 - left) < 1 - own ? std::exchange(holder, person) : person);
    left -= 1;
  }
  if (draw_uniform(random) < left) take(holder);
  return drawn;
}

Panel reweighted(const Panel& whole, std::span<const double> weights, std::span<const Item> numbers) {
  size_t words = 0;
  for (size_t person = 0; person < whole.persons(); ++person)
    words += weights[person] > 0 ? whole.words_of(person).size() : 0;
  Panel part;
  part.items = numbers.empty() ? whole.items : 1 + size_t{*std::max_element(numbers.begin(), numbers.end())};
  part.features = whole.features;
  part.traits = whole.traits;
  part.words.reserve(words);
  Pacer pacer;
  for (size_t person = 0; person < whole.persons(); ++person) {
    if (weights[person] <= 0) continue;
    pacer.advance(whole.words_of(person).size());
    part.add_person(whole.words_of(person), weights[person]);
    if (!numbers.empty()) {
      Word* place = &part.words[part.starts.end()[-2]];
      for (const Row row : whole.rows_of(person)) place = renumber_row(row, numbers.data(), place);
    }
    if (person >= whole.named) continue;
    ++part.named;
    const float* traits = whole.trait_values.data() + person * whole.traits;
    part.trait_values.insert(part.trait_values.end(), traits, traits + whole.traits);
  }
  return part;
}

}  // namespace mmnl
