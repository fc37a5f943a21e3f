// How often the default fit's error is within 5% of a plain optimiser's that starts at the truth.
// Usage: recovery [SEEDS]

#include <cstdio>
#include <cstdlib>

#include "fit/fit.h"
#include "support/reference_optimiser.h"
#include "support/simulation.h"

namespace mmnl::test {
namespace {

struct Setting {
  const char* name;
  size_t items;
  size_t components;
  Design design;
  bool weights_from_one_to_two = false;
};

bool recovers(const Setting& setting, uint64_t seeds) {
  uint64_t recovered = 0;
  double error = 0;
  double reference_error = 0;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    Mixture truth = random_mixture(setting.items, setting.components, random);
    if (setting.weights_from_one_to_two) {
      for (double& utility : truth.utilities) utility = std::log(1 + draw_uniform(random));
    }
    const Panel panel = simulate_panel(truth, setting.design, random);
    const Estimate fit = maximise_likelihood(Evidence(panel), {setting.components, kDefaultPrior, seed});
    const double own = distance(fit.mixture, truth).utility_rmse;
    const double reference =
        distance(reference_optimum(panel, truth, kDefaultPrior, 1e-9), truth).utility_rmse;
    recovered += own <= 1.05 * reference ? 1 : 0;
    error += own / static_cast<double>(seeds);
    reference_error += reference / static_cast<double>(seeds);
  }
  std::printf("%s, %zu items, K = %zu, %zu x %zu: %lu of %lu seeds; RMSE %.4f, reference %.4f\n",
              setting.name, setting.items, setting.components, setting.design.respondents,
              setting.design.rows_each, recovered, seeds, error, reference_error);
  std::fflush(stdout);
  return 20 * recovered >= 19 * seeds;
}

}  // namespace
}  // namespace mmnl::test

int main(int argc, char** argv) {
  using mmnl::Form;
  const uint64_t seeds = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 20;
  const std::vector<mmnl::test::Setting> settings{
      {"pairs", 30, 2, {100'000, 30, 2}, true},
      {"pairs", 20, 3, {20'000, 10, 2}},
      {"pairs", 100, 4, {20'000, 20, 2}},
      {"pairs", 100, 16, {30'000, 30, 2}},
      {"pairs", 1000, 4, {50'000, 20, 2}},
      {"choices from 5", 100, 16, {30'000, 10, 5, Form::choice}},
      {"choices from 8", 1000, 4, {50'000, 10, 8, Form::choice}},
      {"rankings of 10", 10, 3, {20'000, 1, 10}},
      {"rankings of 10", 100, 16, {50'000, 1, 10}},
      {"rankings of 10", 1000, 4, {100'000, 1, 10}},
  };
  bool all_recovered = true;
  for (const auto& setting : settings) all_recovered &= recovers(setting, seeds);
  return all_recovered ? 0 : 1;
}
