// How often the search reaches the best known optimum of each real data set, within 0.5.
// Usage: known_optima [SEEDS]

#include <cstdio>
#include <cstdlib>

#include "search/search.h"
#include "support/real_data.h"

int main(int argc, char** argv) {
  const uint64_t seeds = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 100;
  bool all_reached = true;
  for (const auto& [data, components, best] : mmnl::test::kKnownOptima) {
    const std::optional<mmnl::Summary> summary = mmnl::test::load_real_data(data);
    if (!summary) {
      std::printf("%s: skipped, as it is not in ../shared/data\n", data);
      continue;
    }
    uint64_t reached = 0;
    double worst = 0;
    for (uint64_t seed = 0; seed < seeds; ++seed) {
      const double gap =
          best -
          *maximise_likelihood(mmnl::Evidence(summary->panel), {components, 1e-4, seed}).log_likelihood;
      reached += gap <= 0.5 ? 1 : 0;
      worst = std::max(worst, gap);
    }
    std::printf("%s, K = %zu: %lu of %lu seeds, worst gap %.2f\n", data, components, reached, seeds, worst);
    all_reached &= reached == seeds;
  }
  return all_reached ? 0 : 1;
}
