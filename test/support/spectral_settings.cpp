#include "support/spectral_settings.h"

#include <algorithm>
#include <cmath>

#include "fit/fit.h"
#include "moments/ranking_sums.h"
#include "spectral/spectral.h"

namespace mmnl::test {
namespace {

std::vector<double> uneven_exposure(size_t items) {
  std::vector<double> exposure;
  for (size_t item = 0; item < items; ++item)
    exposure.push_back(1 / std::sqrt(static_cast<double>(item + 1)));
  return exposure;
}

Panel simulate_on_graph(const Mixture& truth, const Design& design, Random& random) {
  constexpr double kEdgeChance = 0.4;
  std::vector<std::array<Item, 2>> edges;
  for (Item high = 0; high < truth.items(); ++high) {
    for (Item low = 0; low < high; ++low) {
      if (draw_uniform(random) < kEdgeChance) edges.push_back({low, high});
    }
  }
  Panel panel;
  panel.items = truth.items();
  panel.named = design.respondents;
  std::discrete_distribution<size_t> component_of(truth.shares.begin(), truth.shares.end());
  std::vector<Word> rows;
  for (size_t person = 0; person < design.respondents; ++person) {
    const size_t component = component_of(random);
    rows.clear();
    for (size_t row = 0; row < design.rows_each; ++row) {
      std::swap(edges[row], edges[row + draw_index(random, edges.size() - row)]);
      rank_items(truth, component, edges[row], random);
      rows.insert(rows.end(), {Row::kPairHeader, edges[row][0], edges[row][1]});
    }
    panel.add_person(rows, 1);
  }
  return panel;
}

}  // namespace

std::vector<SpectralSetting> spectral_settings() {
  return {
      {"pairs on a graph", 30, 2, {5000, 10, 2}, false, SpectralSetting::Pairs::on_graph},
      {"pairs on a small graph", 15, 2, {10000, 10, 2}, false, SpectralSetting::Pairs::on_graph},
      {"uneven pairs", 20, 3, {10000, 10, 2, Form::ranking, uneven_exposure(20)}},
      {"choices", 20, 2, {5000, 6, 4, Form::choice}},
      {"several subset rankings", 30, 3, {3000, 4, 5}},
      {"complete rankings of 10", 10, 2, {5000, 1, 10}},
      {"complete rankings of 30", 30, 3, {3000, 1, 30}},
      {"rankings of 9 in 30", 30, 2, {10000, 1, 9}},
      {"moments: rankings of 7 in 12", 12, 2, {10000, 1, 7}, true},
      {"moments: uneven pairs", 10, 2, {15000, 8, 2, Form::ranking, uneven_exposure(10)}, true},
  };
}

MomentSums sums_of(const Panel& panel) {
  MomentSums sums;
  sums.grow(panel.items);
  RankingSums rankings(sums);
  std::vector<Item> items;
  for (size_t person = 0; person < panel.persons(); ++person) {
    items.clear();
    for (const Row row : panel.rows_of(person))
      items.insert(items.end(), row.items().begin(), row.items().end());
    if (items.size() + 1 == panel.words_of(person).size()) {
      rankings.add(items, panel.weights[person]);
    } else {
      sums.add_pairs(items, panel.weights[person]);
    }
  }
  rankings.flush();
  return sums;
}

Distance spectral_error(const SpectralSetting& setting, size_t factor, uint64_t seed) {
  Random random = random_stream(seed, 0);
  const Mixture truth = random_mixture(setting.items, setting.components, random);
  Design design = setting.design;
  design.respondents *= factor;
  const Panel panel = setting.pairs == SpectralSetting::Pairs::on_graph
                          ? simulate_on_graph(truth, design, random)
                          : simulate_panel(truth, design, random);
  return distance(setting.fixed_size ? spectral_fit(sums_of(panel), setting.components, kDefaultPrior, seed)
                                     : spectral_fit(panel, setting.components, kDefaultPrior, seed),
                  truth);
}

Mixture paper_mixture(size_t items, Random& random) {
  Mixture mixture(items, 2);
  for (double& utility : mixture.utilities) utility = std::log(1 + draw_uniform(random));
  return mixture;
}

}  // namespace mmnl::test
