#include "search/moves.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"

namespace mmnl {
namespace {

// The diagonal Newton step by which one person's answers would move a component's utilities and coefficients,
// against a prior of this precision.
std::vector<double> pull_of(const Panel& panel, size_t person, const Parameters& component, double prior) {
  Panel alone;
  alone.items = panel.items;
  alone.add_person(panel.words_of(person), 1);
  Statistics statistics;
  PanelLikelihood(alone).evaluate(component, Order::diagonal, Precision::single, statistics);
  std::vector<double> pull(panel.items + panel.features);
  for (size_t row = 0; row < pull.size(); ++row)
    pull[row] = std::clamp(statistics.gradient[row] / (statistics.diagonal[row] + prior), -3.0, 3.0);
  return pull;
}

}  // namespace

Moves::Moves(PanelLikelihood& data, Parameters parameters)
    : panel_(data.panel()),
      parameters_(std::move(parameters)),
      posteriors_(data.posteriors(parameters_, Precision::single)),
      misfit_(panel_.persons()) {
  double sum = 0;
  for (size_t person = 0; person < misfit_.size(); ++person)
    misfit_[person] = sum += panel_.weights[person] * std::abs(posteriors_.log_likelihoods[person]);
}

// Draws persons by their weight in the log-likelihood, and takes the one explained worst for their rows'
// length.
Moves::Offspring Moves::follow_misfit(size_t draws, Random& random) const {
  std::pair<double, size_t> worst{HUGE_VAL, 0};
  for (size_t draw = 0; draw < draws; ++draw) {
    const size_t person =
        std::lower_bound(misfit_.begin(), misfit_.end() - 1, misfit_.back() * draw_uniform(random)) -
        misfit_.begin();
    const auto length = static_cast<double>(panel_.words_of(person).size());
    worst = std::min(worst, {posteriors_.log_likelihoods[person] / length, person});
  }
  std::vector<size_t> components(parameters_.components());
  const double* membership = &posteriors_.memberships[worst.second * components.size()];
  const size_t parent = std::max_element(membership, membership + components.size()) - membership;
  std::iota(components.begin(), components.end(), 0);
  components.push_back(parent);
  return {worst.second, parent, parameters_.select(components)};
}

Parameters Moves::split(Random& random) const {
  auto [person, parent, result] = follow_misfit(size_t{1} << draw_index(random, 4), random);
  const size_t child = parameters_.components();
  const std::vector<double> pull = pull_of(panel_, person, parameters_.select({parent}), 1);
  for (size_t row = 0; row < pull.size(); ++row) {
    result.at(row, child) += pull[row] / 2;
    result.at(row, parent) -= pull[row] / 2;
  }
  result[Block::log_shares][child] = result[Block::log_shares][parent] -= std::log(2);
  return std::move(result);
}

Parameters Moves::seed(Random& random) const {
  auto [person, parent, result] = follow_misfit(1 + draw_index(random, 1 + panel_.persons() / 100), random);
  const size_t child = parameters_.components();
  Parameters image = parameters_.select({parent});
  for (double& value : image.values) value /= 2;
  const std::vector<double> pull = pull_of(panel_, person, image, 0.5);
  for (size_t row = 0; row < pull.size(); ++row) result.at(row, child) = image.values[row] + pull[row];
  result[Block::log_shares][child] +=
      std::log(0.2 / static_cast<double>(child + 1) / parameters_.shares()[parent]);
  return std::move(result);
}

size_t Moves::least_useful() const {
  // Without a component, a person's likelihood is (1 - membership) / (1 - share) of what it was.
  const auto log_rest = [](double part) {
    return part < 0.01 ? -part : std::log(std::max(1e-7F, static_cast<float>(1 - part)));
  };
  std::vector<double> losses = parameters_.shares();
  const double people = std::reduce(panel_.weights.begin(), panel_.weights.end());
  for (double& loss : losses) loss = people * log_rest(loss);
  for (size_t person = 0; person < panel_.persons(); ++person) {
    poll_at(person);
    for (size_t k = 0; k < losses.size(); ++k)
      losses[k] -= panel_.weights[person] * log_rest(posteriors_.memberships[person * losses.size() + k]);
  }
  return std::min_element(losses.begin(), losses.end()) - losses.begin();
}

Parameters drop_component(const Parameters& parameters, size_t dropped) {
  std::vector<size_t> kept;
  for (size_t k = 0; k < parameters.components(); ++k) {
    if (k != dropped) kept.push_back(k);
  }
  return parameters.select(kept);
}

}  // namespace mmnl
