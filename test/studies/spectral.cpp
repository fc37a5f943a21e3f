// How close the spectral estimate comes to a simulation's truth, and how its error falls with the
// respondents. An argument picks one part: paper, scaling, sizes or moments.

#include "spectral/spectral.h"

#include <cmath>
#include <cstdio>
#include <string_view>

#include "fit/fit.h"
#include "support/spectral_settings.h"

namespace mmnl::test {
namespace {

constexpr uint64_t kSeeds = 5;

// The mean RMSE and the worst share over the seeds.
template <class Measure>
Distance over_seeds(const Measure& measure) {
  Distance all{0, 0};
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Distance one = measure(seed);
    all = {all.utility_rmse + one.utility_rmse / kSeeds, std::max(all.share_error, one.share_error)};
  }
  return all;
}

Mixture default_fit(const Panel& panel, size_t components, uint64_t seed) {
  return maximise_likelihood(Evidence(panel), {components, kDefaultPrior, seed}).mixture;
}

bool report(std::string_view name, Distance found, Distance allowed) {
  const bool met = found.utility_rmse <= allowed.utility_rmse && found.share_error <= allowed.share_error;
  std::printf("%-44s RMSE %.4f, share %.4f%s\n", std::string(name).c_str(), found.utility_rmse,
              found.share_error, met ? "" : "  MISSED");
  return met;
}

// These components differ so little that any estimate of a share scatters. So the default fit stands beside
// the spectral one, and the seeds with shares within 0.02 are counted.
bool paper() {
  constexpr uint64_t kPaperSeeds = 30;
  struct Errors {
    const char* name;
    double rmse = 0;
    double worst_rmse = 0;
    double share_squares = 0;
    int close_shares = 0;

    void add(Distance one) {
      rmse += one.utility_rmse / kPaperSeeds;
      worst_rmse = std::max(worst_rmse, one.utility_rmse);
      share_squares += one.share_error * one.share_error / kPaperSeeds;
      close_shares += one.share_error <= 0.02 ? 1 : 0;
    }
  };
  Errors spectral{"spectral"};
  Errors refined{"default"};
  for (uint64_t seed = 0; seed < kPaperSeeds; ++seed) {
    Random random = random_stream(seed, 0);
    const Mixture truth = paper_mixture(30, random);
    const Panel panel = simulate_panel(truth, {100'000, 30, 2}, random);
    spectral.add(distance(spectral_fit(panel, 2, kDefaultPrior, seed), truth));
    refined.add(distance(default_fit(panel, 2, seed), truth));
  }
  for (const Errors& errors : {spectral, refined}) {
    std::printf(
        "the paper's setting, %s: RMSE %.4f, at worst %.4f; shares off by %.4f, within 0.02 on %d of %lu\n",
        errors.name, errors.rmse, errors.worst_rmse, std::sqrt(errors.share_squares), errors.close_shares,
        kPaperSeeds);
  }
  return spectral.worst_rmse <= 0.035;
}

bool scaling() {
  bool met = true;
  for (const SpectralSetting& setting : spectral_settings()) {
    const double few =
        over_seeds([&](uint64_t seed) { return spectral_error(setting, 1, seed); }).utility_rmse;
    const double many =
        over_seeds([&](uint64_t seed) { return spectral_error(setting, 16, seed); }).utility_rmse;
    std::printf("%-44s RMSE %.4f, with 16 times the respondents %.4f: %.1f times less%s\n",
                std::string(setting.name).c_str(), few, many, few / many,
                few >= 2.5 * many ? "" : "  MISSED");
    met &= few >= 2.5 * many;
  }
  return met;
}

bool sizes() {
  bool met = true;
  for (const SpectralSetting& setting :
       std::vector<SpectralSetting>{{"20 items, 3 components, 20,000 x 10 pairs", 20, 3, {20'000, 10, 2}},
                                    {"100 items, 4 components, 20,000 x 20", 100, 4, {20'000, 20, 2}},
                                    {"100 items, 16 components, 30,000 x 30", 100, 16, {30'000, 30, 2}},
                                    {"1,000 items, 4 components, 50,000 x 20", 1000, 4, {50'000, 20, 2}}}) {
    met &= report(setting.name, over_seeds([&](uint64_t seed) { return spectral_error(setting, 1, seed); }),
                  {0.4, 0.05});
  }
  return met;
}

// Fixed-size moments beside the default fit, on the same rows.
bool moments() {
  bool met = true;
  for (const size_t rankings : {62'500, 1'000'000}) {
    Distance refined{0, 0};
    const Distance spectral = over_seeds([&](uint64_t seed) {
      Random random = random_stream(seed, 0);
      const Mixture truth = random_mixture(10, 3, random);
      const Panel panel = simulate_panel(truth, {rankings, 1, 10}, random);
      const Distance one = distance(default_fit(panel, 3, seed), truth);
      refined = {refined.utility_rmse + one.utility_rmse / kSeeds,
                 std::max(refined.share_error, one.share_error)};
      return distance(spectral_fit(sums_of(panel), 3, kDefaultPrior, seed), truth);
    });
    const Distance allowed = rankings == 1'000'000 ? Distance{0.025, 0.01} : Distance{0.1, 0.04};
    met &= report(concat(rankings, " rankings of 10: moments"), spectral, allowed);
    met &= report(concat(rankings, " rankings of 10: default fit"), refined, allowed);
  }
  return met;
}

}  // namespace
}  // namespace mmnl::test

int main(int count, char** arguments) try {
  using namespace mmnl::test;  // NOLINT(google-build-using-namespace)
  const std::string_view chosen = count > 1 ? arguments[1] : "";
  bool met = true;
  for (const auto& [name, part] :
       {std::pair("paper", &paper), {"scaling", &scaling}, {"sizes", &sizes}, {"moments", &moments}}) {
    if (chosen.empty() || chosen == name) met &= part();
  }
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("MISSED: %s\n", error.what());
  return 1;
}
