// The default fit on ladders, wide and narrow spreads, separate regions, draws and decay.
// Usage: uneven_data [SEEDS [PART]], where a part is spreads, regions, draws or decay.

#include <cstdio>
#include <functional>

#include "support/measures.h"
#include "support/shapes.h"

namespace mmnl::test {
namespace {

using Simulate = std::function<Panel(Mixture& truth, Random&)>;

bool finds_spread(const std::string& name, size_t items, double spread, uint64_t seeds,
                  const Simulate& simulate) {
  double ratio = 0;
  double covered = 0;
  double drawn_in = 0;  // the best item and the worst
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    Random random = random_stream(seed, items);
    Mixture truth = random_mixture(items, 1, random, spread);
    const Summary summary = numbered_summary(simulate(truth, random));
    const Model model = default_fit(summary, 1).model;
    ratio += spread_of(model.mixture) / spread_of(truth) / static_cast<double>(seeds);
    covered += coverage_of(model, summary, truth) / static_cast<double>(seeds);
    const auto [worst, best] = std::ranges::minmax_element(truth.utilities);
    const auto fitted = [&](auto own) { return model.mixture.utilities[own - truth.utilities.begin()]; };
    drawn_in += (*best - fitted(best) + fitted(worst) - *worst) / 2 / static_cast<double>(seeds);
  }
  std::printf("%s, %zu items, spread %g: fitted %.2f of it, covered %.1f%%, ends drawn in by %.2f\n",
              name.c_str(), items, spread, ratio, 100 * covered, drawn_in);
  return std::abs(ratio - 1) <= 0.15 && covered >= 0.9 && covered <= 0.98;
}

bool spreads(uint64_t seeds) {
  bool met = true;
  for (const double spread : {0.3, 1.0, 3.0, 10.0}) {
    met &= finds_spread("400 random pairs an item", 200, spread, seeds, [](Mixture& truth, Random& random) {
      return simulate_panel(truth, {4000, 10, 2}, random);
    });
  }
  for (const double spread : {1.0, 2.0}) {
    met &= finds_spread("ladder of 400 games each", 400, spread, seeds,
                        [](Mixture& truth, Random& random) { return ladder(truth, 20, 10, random); });
  }
  met &= finds_spread("ladder of 120 games each", 600, 2, seeds,
                      [](Mixture& truth, Random& random) { return ladder(truth, 30, 2, random); });
  return met;
}

bool regions(uint64_t seeds) {
  bool met = true;
  for (const bool pools : {false, true}) {
    uint64_t close = 0;
    double covered = 0;
    for (uint64_t seed = 0; seed < seeds; ++seed) {
      Random random = random_stream(seed, 1);
      const Mixture truth = three_tastes(pools ? 122 : 400, random);
      const Summary summary = numbered_summary(pools ? separate_pools(truth, 15'000, random)
                                                     : moving_windows(truth, 15'000, random));
      close += gap_from_truth(summary.panel, truth, seed) <= 2 ? 1 : 0;
      covered +=
          coverage_of(default_fit(summary, 3, seed).model, summary, truth) / static_cast<double>(seeds);
    }
    std::printf("%s: within 2 of a fit from the truth on %lu of %lu, covered %.1f%%\n",
                pools ? "separate pools" : "moving windows", close, seeds, 100 * covered);
    met &= 20 * close >= 19 * seeds && covered >= 0.92;
  }
  return met;
}

bool finds_shares(const std::string& name, uint64_t seeds, const std::function<Summary(Random&)>& simulate) {
  uint64_t found = 0;
  std::array<double, 3> means{};
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    Random random = random_stream(seed, 2);
    const Summary summary = simulate(random);
    std::vector<double> shares = default_fit(summary).model.mixture.shares;
    found += shares.size() == 3 ? 1 : 0;
    if (shares.size() != 3) shares = default_fit(summary, 3).model.mixture.shares;
    for (size_t k = 0; k < 3; ++k) means.at(k) += shares[k] / static_cast<double>(seeds);
  }
  std::printf("%s: three on %lu of %lu, mean shares %.3f %.3f %.3f\n", name.c_str(), found, seeds, means[0],
              means[1], means[2]);
  return 10 * found >= 9 * seeds &&
         std::max({std::abs(means[0] - 0.5), std::abs(means[1] - 0.3), std::abs(means[2] - 0.2)}) <= 0.02;
}

bool draws(uint64_t seeds) {
  bool met = true;
  for (const auto& [name, kind] : {std::pair("at random", Draws::at_random),
                                   {"between close items", Draws::between_close_items},
                                   {"at a personal rate", Draws::at_a_personal_rate}}) {
    met &= finds_shares(concat("draws ", name), seeds, [own = kind](Random& random) {
      return numbered_summary(votes_with_draws(three_tastes(20, random, 0.8), 6000, own, random));
    });
  }
  return met;
}

bool decay(uint64_t seeds) {
  bool met = true;
  for (const bool on_one_day : {true, false}) {
    // The second is sum(decay) / sum(decay ^ 2), which takes weights past 1.
    for (const double scale : {1.0, 1.95}) {
      met &=
          finds_shares(concat("decay times ", scale, on_one_day ? ", active on one day" : ", active on all"),
                       seeds, [&](Random& random) {
                         return decayed_votes(three_tastes(20, random), 6000, on_one_day, scale, random);
                       });
    }
  }
  return met;
}

}  // namespace
}  // namespace mmnl::test

int main(int count, char** arguments) try {
  using namespace mmnl::test;  // NOLINT(google-build-using-namespace)
  const uint64_t seeds = count > 1 ? std::stoul(arguments[1]) : 20;
  const std::string_view chosen = count > 2 ? arguments[2] : "";
  bool met = true;
  for (const auto& [name, part] :
       {std::pair("spreads", &spreads), {"regions", &regions}, {"draws", &draws}, {"decay", &decay}}) {
    if (chosen.empty() || chosen == name) met &= part(seeds);
    std::fflush(stdout);
  }
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("MISSED: %s\n", error.what());
  return 1;
}
