#include "selection/agreement.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/host.h"

namespace mmnl {

double relative_entropy(const Panel& panel, std::span<const double> memberships) {
  const size_t components = memberships.size() / panel.persons();
  double entropy = 0;
  for (size_t cell = 0; cell < memberships.size(); ++cell) {
    poll_at(cell);
    const double membership = memberships[cell];
    if (membership > 0) entropy -= panel.weights[cell / components] * membership * std::log(membership);
  }
  return std::max(0.0, 1 - entropy / (panel.people() * std::log(static_cast<double>(components))));
}

double adjusted_rand_index(const Panel& panel, std::span<const double> first,
                           std::span<const double> second) {
  const auto likeliest = [&](std::span<const double> all, size_t person) {
    const size_t components = all.size() / panel.persons();
    const std::span own = all.subspan(person * components, components);
    return std::ranges::max_element(own) - own.begin();
  };
  Eigen::ArrayXXd people =
      Eigen::ArrayXXd::Zero(first.size() / panel.persons(), second.size() / panel.persons());
  for (size_t person = 0; person < panel.persons(); ++person) {
    poll_at(person);
    people(likeliest(first, person), likeliest(second, person)) += panel.weights[person];
  }
  const auto pairs = [](const Eigen::ArrayXXd& counts) { return (counts * (counts - 1)).sum(); };
  const double of_first = pairs(people.rowwise().sum());
  const double of_second = pairs(people.colwise().sum());
  const double by_chance = of_first * of_second / (people.sum() * (people.sum() - 1));
  const double most = (of_first + of_second) / 2;
  // Two models that put everybody in one group, or everybody apart, have found nothing to agree on.
  return most - by_chance > 1e-9 * most
             ? std::clamp((pairs(people) - by_chance) / (most - by_chance), -1.0, 1.0)
             : 0;
}

}  // namespace mmnl
