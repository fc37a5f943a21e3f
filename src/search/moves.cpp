#include "search/moves.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"

namespace mmnl {
namespace {

// Draws persons by their weight in the log-likelihood, and returns the one explained worst for their rows'
// length.
size_t draw_misfit(const Panel& panel, const Posteriors& posteriors, size_t draws, Random& random) {
  std::vector<double> sums(panel.persons());
  double sum = 0;
  for (size_t person = 0; person < sums.size(); ++person) {
    sums[person] = sum += panel.weights[person] * std::abs(posteriors.log_likelihoods[person]);
  }
  std::pair<double, size_t> worst{std::numeric_limits<double>::infinity(), 0};
  for (size_t draw = 0; draw < draws; ++draw) {
    const size_t person =
        std::lower_bound(sums.begin(), sums.end() - 1, sum * draw_uniform(random)) - sums.begin();
    const auto length = static_cast<double>(panel.words_of(person).size());
    worst = std::min(worst, {posteriors.log_likelihoods[person] / length, person});
  }
  return worst.second;
}

// Where one person's answers would move a component's utilities, against a prior of this precision.
std::vector<double> pull_of(const Panel& panel, size_t person, const Mixture& component, double prior) {
  Panel alone;
  alone.items = panel.items;
  alone.add_person(panel.words_of(person), 1);
  Statistics statistics;
  PanelLikelihood(alone).evaluate(component, Order::curvature, Precision::single, statistics);
  std::vector<double> pull(component.items());
  for (size_t item = 0; item < pull.size(); ++item) {
    pull[item] = std::clamp(statistics.gradient[item] / (statistics.curvature[item] + prior), -3.0, 3.0);
  }
  return pull;
}

Mixture with_copy_of(const Mixture& mixture, size_t parent) {
  std::vector<size_t> components(mixture.components());
  std::iota(components.begin(), components.end(), 0);
  components.push_back(parent);
  return mixture.select(components);
}

size_t likeliest_component(const Posteriors& posteriors, size_t person, size_t components) {
  const double* membership = &posteriors.memberships[person * components];
  return std::max_element(membership, membership + components) - membership;
}

}  // namespace

Mixture split_component(const Panel& panel, const Mixture& mixture, const Posteriors& posteriors,
                        Random& random) {
  const size_t child = mixture.components();
  const size_t person = draw_misfit(panel, posteriors, size_t{1} << draw_index(random, 4), random);
  const size_t parent = likeliest_component(posteriors, person, child);
  const std::vector<double> pull = pull_of(panel, person, mixture.select({parent}), 1);
  Mixture result = with_copy_of(mixture, parent);
  result.shares[child] = result.shares[parent] /= 2;
  result.normalise_shares();
  for (size_t item = 0; item < pull.size(); ++item) {
    result.utility(item, child) += pull[item] / 2;
    result.utility(item, parent) -= pull[item] / 2;
  }
  return result;
}

Mixture seed_component(const Panel& panel, const Mixture& mixture, const Posteriors& posteriors,
                       Random& random) {
  const size_t child = mixture.components();
  const size_t person =
      draw_misfit(panel, posteriors, 1 + draw_index(random, 1 + panel.persons() / 100), random);
  const size_t parent = likeliest_component(posteriors, person, child);
  Mixture result = with_copy_of(mixture, parent);
  Mixture image = mixture.select({parent});
  for (double& utility : image.utilities) utility /= 2;
  const std::vector<double> pull = pull_of(panel, person, image, 0.5);
  for (size_t item = 0; item < pull.size(); ++item)
    result.utility(item, child) = image.utilities[item] + pull[item];
  result.shares = mixture.shares;
  result.shares.push_back(0.2 / static_cast<double>(child + 1));
  result.normalise_shares();
  return result;
}

std::vector<size_t> by_usefulness(const Panel& panel, const Mixture& mixture, const Posteriors& posteriors) {
  const size_t components = mixture.components();
  // Without a component, a person's likelihood is (1 - membership) / (1 - share) of what it was.
  std::vector<double> losses(components);
  double people = 0;
  for (size_t person = 0; person < panel.persons(); ++person) {
    poll_at(person);
    people += panel.weights[person];
    for (size_t k = 0; k < components; ++k) {
      const double membership = posteriors.memberships[person * components + k];
      const double lost =
          membership < 0.01 ? membership : -std::log(std::max(1e-7F, static_cast<float>(1 - membership)));
      losses[k] += panel.weights[person] * lost;
    }
  }
  for (size_t k = 0; k < components; ++k)
    losses[k] += people * std::log(std::max(1e-7, 1 - mixture.shares[k]));
  std::vector<size_t> order(components);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return losses[a] < losses[b]; });
  return order;
}

Mixture drop_component(const Mixture& mixture, size_t dropped) {
  std::vector<size_t> kept;
  for (size_t k = 0; k < mixture.components(); ++k) {
    if (k != dropped) kept.push_back(k);
  }
  return mixture.select(kept);
}

}  // namespace mmnl
