#include "support/tastes.h"

#include <cmath>
#include <numeric>

namespace mmnl::test {

Spread random_spread(size_t items, size_t directions, double size, Random& random) {
  Spread spread(items, directions);
  std::normal_distribution<double> normal;
  for (double& loading : spread.loadings) loading = size * normal(random) / std::sqrt(2 * directions);
  spread.own_variances.assign(items, size * size / 2);
  return spread;
}

Mixture draw_person(const Hierarchy& truth, Random& random) {
  std::normal_distribution<double> normal;
  const std::vector<double>& shares = truth.means.shares;
  Mixture own =
      truth.means.select({std::discrete_distribution<size_t>(shares.begin(), shares.end())(random)});
  std::vector<double> position(truth.spread.directions);
  for (double& value : position) value = normal(random);
  for (size_t item = 0; item < own.items(); ++item) {
    own.utilities[item] += std::inner_product(position.begin(), position.end(), truth.spread.of(item).begin(),
                                              std::sqrt(truth.spread.own_variance(item)) * normal(random));
  }
  return own;
}

People simulate_people(const Hierarchy& truth, const Design& design, Random& random) {
  const size_t items = truth.means.items();
  People people{{}, Matrix(design.respondents, items)};
  people.panel.items = items;
  people.panel.named = design.respondents;
  Design of_one = design;
  of_one.respondents = 1;
  for (size_t person = 0; person < design.respondents; ++person) {
    const Mixture own = draw_person(truth, random);
    people.panel.add_person(simulate_panel(own, of_one, random).words, 1);
    const double mean = std::reduce(own.utilities.begin(), own.utilities.end()) / static_cast<double>(items);
    for (size_t item = 0; item < items; ++item) people.utilities[person][item] = own.utilities[item] - mean;
  }
  return people;
}

std::vector<double> centred_spreads(const Spread& spread) {
  const auto items = static_cast<double>(spread.terms());
  std::vector<double> with_mean(spread.terms());
  for (size_t a = 0; a < spread.terms(); ++a) {
    for (size_t b = 0; b < spread.terms(); ++b) with_mean[a] += spread.covariance(a, b) / items;
  }
  const double of_mean = std::reduce(with_mean.begin(), with_mean.end()) / items;
  std::vector<double> spreads;
  for (size_t a = 0; a < spread.terms(); ++a)
    spreads.push_back(std::sqrt(spread.covariance(a, a) - 2 * with_mean[a] + of_mean));
  return spreads;
}

}  // namespace mmnl::test
