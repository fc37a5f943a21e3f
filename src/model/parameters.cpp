#include "model/parameters.h"

#include <algorithm>
#include <cmath>

#include "base/host.h"

namespace mmnl {

Parameters::Parameters(const Mixture& mixture)
    : layout{mixture.items(), mixture.coefficients.size() / mixture.components(),
             mixture.trait_effects.size() / mixture.components(), mixture.components()} {
  values.reserve(layout.size());
  for (const auto* block : {&mixture.utilities, &mixture.coefficients, &mixture.trait_effects})
    values.insert(values.end(), block->begin(), block->end());
  for (const double share : mixture.shares) values.push_back(std::log(share));
}

std::vector<double> Parameters::shares() const {
  const std::span<const double> logs = (*this)[Block::log_shares];
  std::vector<double> result(logs.begin(), logs.end());
  softmax(result);
  return result;
}

Mixture Parameters::mixture() const {
  const auto copy = [&](Block block) { return std::vector((*this)[block].begin(), (*this)[block].end()); };
  Mixture result;
  result.shares = shares();
  result.utilities = copy(Block::utilities);
  result.coefficients = copy(Block::coefficients);
  result.trait_effects = copy(Block::trait_effects);
  return result;
}

Parameters Parameters::select(const std::vector<size_t>& chosen) const {
  Parameters result({layout.items, layout.features, layout.traits, chosen.size()});
  for (size_t row = 0; row < layout.rows(); ++row) {
    poll_at(row);
    for (size_t k = 0; k < chosen.size(); ++k) result.at(row, k) = at(row, chosen[k]);
  }
  return result;
}

Parameters Parameters::over_items(std::span<const uint32_t> sources) const {
  Parameters result({sources.size(), layout.features, layout.traits, components()});
  for (size_t row = 0; row < result.layout.rows(); ++row) {
    poll_at(row);
    const size_t source = row < sources.size() ? sources[row] : row - sources.size() + layout.items;
    std::copy_n(&values[source * components()], components(), &result.at(row, 0));
  }
  return result;
}

double softmax(std::span<double> logs) {
  const double top = *std::max_element(logs.begin(), logs.end());
  double total = 0;
  for (double& value : logs) total += value = std::exp(value - top);
  for (double& value : logs) value /= total;
  return top + std::log(total);
}

}  // namespace mmnl
