#include "fit/draw_rate.h"

#include <array>
#include <numeric>

#include "base/host.h"
#include "kernel/panel_likelihood.h"
#include "model/draws.h"

namespace mmnl {
namespace {

// Calls visit(person, row, weight) for each comparison of two.
template <class Visit>
void for_each_pair(const Panel& panel, const Visit& visit) {
  size_t rows = 0;
  for (size_t person = 0; person < panel.persons(); ++person) {
    for (const Row row : panel.rows_of(person)) {
      poll_at(rows++);
      if (row.size() == 2 && row.form() != Form::ballot)
        visit(person, row, panel.weights[person] * row.times());
    }
  }
}

double utility_at(Row row, size_t place, const Mixture& mixture, size_t k) {
  double utility = mixture.utility(row.items()[place], k);
  if (!row.has_attributes()) return utility;
  const RowAttributes attributes = row.attributes();
  const auto coefficient = [&](Word feature) {
    return mixture.coefficients[feature * mixture.components() + k];
  };
  for (size_t number = 0; number < attributes.numbers(); ++number)
    utility += attributes.value(place, number) * coefficient(attributes.feature_of(number));
  for (const Word level : attributes.levels_of(place))
    utility += level == RowAttributes::kNoLevel ? 0 : coefficient(level);
  return utility;
}

// The pairs by the weaker side's expected outcome, from 0 to a half.
using Matchups = std::array<double, 1024>;

// Of every `step`th pair.
Matchups count_matchups(const Panel& panel, const Mixture& mixture, size_t step) {
  const size_t components = mixture.components();
  const Buffer<double> memberships =
      components == 1 ? Buffer<double>()
                      : PanelLikelihood(panel).posteriors(mixture, Precision::single).memberships;
  Matchups matchups{};
  size_t wait = 1;
  for_each_pair(panel, [&](size_t person, Row row, double weight) {
    if (--wait > 0) return;
    wait = step;
    for (size_t k = 0; k < components; ++k) {
      const double gap = std::abs(utility_at(row, 0, mixture, k) - utility_at(row, 1, mixture, k));
      const auto bin = static_cast<size_t>(2 * static_cast<double>(matchups.size()) / (1 + std::exp(gap)));
      matchups[std::min(bin, matchups.size() - 1)] +=
          components == 1 ? weight : weight * memberships[person * components + k];
    }
  });
  return matchups;
}

}  // namespace

double learn_draw_rate(const Panel& panel, const Mixture& mixture) {
  constexpr size_t kEnoughPairs = 50'000;
  size_t pairs = 0;
  double total = 0;
  double drawn = 0;
  for_each_pair(panel, [&](size_t /*person*/, Row row, double weight) {
    ++pairs;
    total += weight;
    if (row.is_draw()) drawn += weight;
  });
  if (drawn == 0) return 0;
  const Matchups matchups = count_matchups(panel, mixture, 1 + pairs / kEnoughPairs);
  const double wanted = drawn / total * std::accumulate(matchups.begin(), matchups.end(), 0.0);
  double rate = 0;
  for (int halvings = 1; halvings <= 20; ++halvings) {
    const double trial = rate + std::ldexp(1, -halvings);
    double expected = 0;
    for (size_t bin = 0; bin < matchups.size(); ++bin) {
      if (matchups[bin] > 0)
        expected +=
            matchups[bin] * draw_probability((static_cast<double>(bin) + 0.5) / (2 * matchups.size()), trial);
    }
    if (expected <= wanted) rate = trial;
  }
  return rate;
}

}  // namespace mmnl
