#include "support/simulation.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace mmnl::test {
namespace {

Mixture centred(Mixture mixture) {
  const size_t items = mixture.items();
  for (size_t k = 0; k < mixture.components(); ++k) {
    double sum = 0;
    for (size_t item = 0; item < items; ++item) sum += mixture.utility(item, k);
    for (size_t item = 0; item < items; ++item) mixture.utility(item, k) -= sum / static_cast<double>(items);
  }
  return mixture;
}

}  // namespace

Mixture random_mixture(size_t items, size_t components, Random& random, double spread) {
  Mixture mixture(items, components);
  std::normal_distribution<double> normal(0, spread);
  for (double& utility : mixture.utilities) utility = normal(random);
  for (double& share : mixture.shares) share = 1 + draw_uniform(random);
  mixture.normalise_shares();
  return centred(mixture);
}

void rank_items(const Mixture& truth, size_t component, std::span<Item> items, Random& random) {
  std::extreme_value_distribution<double> gumbel;
  std::vector<std::pair<double, Item>> liking;
  liking.reserve(items.size());
  for (const Item item : items) liking.emplace_back(-truth.utility(item, component) - gumbel(random), item);
  std::sort(liking.begin(), liking.end());
  for (size_t place = 0; place < items.size(); ++place) items[place] = liking[place].second;
}

Panel simulate_panel(const Mixture& truth, const Design& design, Random& random) {
  Panel panel;
  panel.items = truth.items();
  panel.named = design.respondents;
  std::discrete_distribution<size_t> component_of(truth.shares.begin(), truth.shares.end());
  std::discrete_distribution<size_t> exposed(design.exposure.begin(), design.exposure.end());
  std::vector<Word> rows;
  std::vector<Item> shown;
  for (size_t person = 0; person < design.respondents; ++person) {
    const size_t component = component_of(random);
    rows.clear();
    for (size_t row = 0; row < design.rows_each; ++row) {
      shown.clear();
      while (shown.size() < design.shown) {
        const auto item =
            static_cast<Item>(design.exposure.empty() ? draw_index(random, panel.items) : exposed(random));
        if (std::find(shown.begin(), shown.end(), item) == shown.end()) shown.push_back(item);
      }
      rank_items(truth, component, shown, random);
      if (design.form == Form::choice) std::sort(shown.begin() + 1, shown.end());
      rows.push_back(Row::make_header(design.form, shown.size()));
      rows.insert(rows.end(), shown.begin(), shown.end());
    }
    panel.add_person(rows, 1);
  }
  return panel;
}

Distance distance(const Mixture& estimate, const Mixture& truth) {
  const Mixture found = centred(estimate);
  const Mixture wanted = centred(truth);
  const size_t components = truth.components();
  std::vector<std::tuple<double, size_t, size_t>> gaps;
  for (size_t a = 0; a < components; ++a) {
    for (size_t b = 0; b < components; ++b) {
      double squares = 0;
      for (size_t item = 0; item < truth.items(); ++item) {
        squares += std::pow(found.utility(item, a) - wanted.utility(item, b), 2);
      }
      gaps.emplace_back(squares, a, b);
    }
  }
  std::sort(gaps.begin(), gaps.end());
  std::vector<bool> found_used(components);
  std::vector<bool> wanted_used(components);
  double total = 0;
  double share_error = 0;
  for (const auto& [squares, a, b] : gaps) {
    if (found_used[a] || wanted_used[b]) continue;
    found_used[a] = wanted_used[b] = true;
    total += squares;
    share_error = std::max(share_error, std::abs(found.shares[a] - wanted.shares[b]));
  }
  return {std::sqrt(total / static_cast<double>(truth.utilities.size())), share_error};
}

}  // namespace mmnl::test
