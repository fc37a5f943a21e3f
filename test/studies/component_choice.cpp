// How often components => 0 finds the true number, which must be 90% of the time, and its CPU time on one
// thread beside that of a fit told the number. Usage: component_choice [SIMULATIONS]

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <functional>
#include <numeric>

#include "fit/fit.h"
#include "summary/accumulator.h"
#include "summary/row_builder.h"
#include "support/simulation.h"
#include "support/summaries.h"

namespace mmnl::test {
namespace {

// Each person gives 10 of 30 items 1 to 5 stars, by cutting utility plus noise at the same four points.
Summary star_ratings(Random& random) {
  constexpr std::array kCuts{-1.0, 0.0, 1.0, 2.0};
  const Mixture truth = random_mixture(30, 1, random);
  std::extreme_value_distribution<double> gumbel;
  std::vector<size_t> deck(truth.items());
  std::iota(deck.begin(), deck.end(), 0);
  Accumulator rows;
  RowBuilder builder;
  for (int person = 0; person < 2000; ++person) {
    std::shuffle(deck.begin(), deck.end(), random);
    std::vector<Code> items;
    std::vector<double> stars;
    for (const size_t item : std::span(deck).first(10)) {
      items.push_back(rows.items.code_of(std::to_string(item)));
      const double liking = truth.utility(item, 0) + gumbel(random);
      stars.push_back(
          static_cast<double>(std::lower_bound(kCuts.begin(), kCuts.end(), liking) - kCuts.begin() + 1));
    }
    builder.rated_list(items, stars);
    if (builder.count(rows.tally)) rows.add(kNullCode, builder.row(), 1);
  }
  return rows.finish();
}

bool finds_number(const std::string& name, size_t components, int simulations,
                  const std::function<Summary(Random&)>& simulate) {
  int fewer = 0;
  int more = 0;
  std::array<double, 2> seconds{};
  for (int simulation = 0; simulation < simulations; ++simulation) {
    Random random = random_stream(components, simulation);
    const Summary summary = simulate(random);
    for (const bool is_told : {false, true}) {
      FitOptions options;
      options.components = is_told ? components : 0;
      const std::clock_t start = std::clock();
      const size_t found = fit_model(summary, options).model.mixture.components();
      seconds[is_told ? 1 : 0] += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / simulations;
      fewer += found < components ? 1 : 0;
      more += found > components ? 1 : 0;
    }
  }
  std::printf("%s, K %zu: right in %d of %d (%d fewer, %d more); %.3f s, told %.3f s\n", name.c_str(),
              components, simulations - fewer - more, simulations, fewer, more, seconds[0], seconds[1]);
  std::fflush(stdout);
  return 10 * (fewer + more) <= simulations;
}

int study_choice(int simulations) {
  bool passed = true;
  const auto run = [&](size_t items, size_t components, const Design& design, int count) {
    return finds_number(
        concat(items, " items, ", design.respondents, " x ", design.rows_each, " rows of ", design.shown),
        components, count, [&](Random& random) {
          const Mixture truth = random_mixture(items, components, random);
          return numbered_summary(simulate_panel(truth, design, random));
        });
  };
  for (size_t components = 1; components <= 8; ++components)
    passed &= run(30, components, {5000, 10, 2}, simulations);
  passed &= finds_number("star ratings", 1, simulations, star_ratings);
  // Other sizes, which have no target.
  for (const size_t components : {1, 3}) run(10, components, {300, 1, 10}, simulations);
  run(100, 4, {200'000, 20, 2}, 1);
  run(1000, 4, {50'000, 20, 2}, 1);
  run(100'000, 1, {200'000, 10, 2}, 1);
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace mmnl::test

int main(int argc, char** argv) { return mmnl::test::study_choice(argc > 1 ? std::stoi(argv[1]) : 30); }
