#include "fit/numbering.h"

#include <algorithm>
#include <limits>
#include <span>

#include "base/assignment.h"
#include "base/host.h"

namespace mmnl {
namespace {

// The variance of the gap between two components' utilities, over the items of which `previous` has an
// opinion. The table is square: pairing with a component that does not exist costs nothing.
CostTable component_gaps(const Mixture& found, const Mixture& previous) {
  const size_t size = std::max(found.components(), previous.components());
  CostTable sums(size, std::vector<double>(size));
  CostTable squares = sums;
  double known = 0;
  for (size_t item = 0; item < found.items(); ++item) {
    if (item % 256 == 0) poll();
    const std::span<const double> before(&previous.utilities[item * previous.components()],
                                         previous.components());
    if (std::all_of(before.begin(), before.end(), [](double utility) { return utility == 0; })) continue;
    ++known;
    for (size_t k = 0; k < found.components(); ++k) {
      for (size_t old = 0; old < before.size(); ++old) {
        const double gap = found.utility(item, k) - before[old];
        sums[k][old] += gap;
        squares[k][old] += gap * gap;
      }
    }
  }
  for (size_t k = 0; k < size; ++k) {
    for (size_t old = 0; old < size; ++old)
      squares[k][old] -= sums[k][old] * sums[k][old] / std::max(1.0, known);
  }
  // Standardised coefficients are on the utilities' scale.
  for (size_t feature = 0; feature < found.coefficients.size() / found.components(); ++feature) {
    for (size_t k = 0; k < found.components(); ++k) {
      for (size_t old = 0; old < previous.components(); ++old) {
        const double gap = found.coefficients[feature * found.components() + k] -
                           previous.coefficients[feature * previous.components() + old];
        squares[k][old] += gap * gap;
      }
    }
  }
  return squares;
}

}  // namespace

Mixture keep_numbers(const Mixture& found, const Mixture& previous) {
  const size_t components = found.components();
  std::vector<size_t> order = cheapest_assignment(component_gaps(found, previous));
  order.resize(components);
  const auto is_kept = [&](size_t number) {
    return number < previous.components() && order[number] < components;
  };
  std::vector<bool> placed(components);
  for (size_t number = 0; number < components; ++number) {
    if (is_kept(number)) placed[order[number]] = true;
  }
  size_t next = 0;
  for (size_t number = 0; number < components; ++number) {
    if (is_kept(number)) continue;
    while (placed[next]) ++next;
    order[number] = next++;
  }
  return found.select(order);
}

std::vector<std::pair<size_t, size_t>> moved_numbers(const Mixture& numbered, const Mixture& previous) {
  const std::vector<size_t> present = cheapest_assignment(component_gaps(numbered, previous));
  std::vector<std::pair<size_t, size_t>> moves;
  for (size_t number = numbered.components(); number < previous.components(); ++number) {
    if (present[number] < numbered.components()) moves.emplace_back(number, present[number]);
  }
  return moves;
}

}  // namespace mmnl
