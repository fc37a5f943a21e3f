// The number of components that is chosen where the data is no finite mixture, or an awkward one. It must be
// right, or the rows named as echoes, on 9 seeds of 10. Usage: groups [SEEDS [FIRST SEED]]

#include <cstdio>
#include <ctime>
#include <functional>

#include "selection/echoes.h"
#include "selection/groups.h"
#include "support/shapes.h"
#include "support/tastes.h"

namespace mmnl::test {
namespace {

struct Shape {
  const char* name;
  size_t groups;
  std::function<Panel(Random&)> simulate;
};

Panel varying(size_t components, size_t directions, Random& random) {
  const Hierarchy truth{random_mixture(20, components, random),
                        random_spread(20, directions, components == 1 ? 1 : 0.5, random)};
  return simulate_people(truth, {3000, 15, 2}, random).panel;
}

Panel one_ranking_each(size_t items, size_t people, Random& random) {
  return simulate_panel(random_mixture(items, 1, random, 0.7), {people, 1, items}, random);
}

Panel unequal_shares(Random& random) {
  Mixture truth = random_mixture(60, 12, random);
  for (size_t k = 0; k < 12; ++k) truth.shares[k] = std::pow(static_cast<double>(k + 1), -1.3);
  truth.normalise_shares();
  return simulate_panel(truth, {60'000, 3, 8}, random);
}

Panel catalogue(Random& random) {
  Design design{200'000, 10, 8, Form::choice};
  while (design.exposure.size() < 100'000)
    design.exposure.push_back(1 / static_cast<double>(design.exposure.size() + 1));
  return simulate_panel(random_mixture(100'000, 8, random), design, random);
}

bool study_groups(uint64_t seeds, uint64_t first) {
  const std::vector<Shape> shapes{
      {"normal noise in rankings", 1, [](Random& random) { return probit_rankings(10, 5000, random); }},
      {"normal noise in stars", 1, [](Random& random) { return probit_stars(30, 20'000, random); }},
      {"a long tail", 1, [](Random& random) { return long_tail(10'000, 2000, random); }},
      {"doubled rows", 1,
       [](Random& random) {
         return doubled(simulate_panel(random_mixture(30, 1, random), {5000, 10, 2}, random));
       }},
      {"rankings as pairs", 1,
       [](Random& random) { return split_into_pairs(one_ranking_each(5, 500, random)); }},
      {"a ranking and a threshold", 1,
       [](Random& random) { return ranking_and_threshold(one_ranking_each(4, 800, random)); }},
      {"normal tastes", 1, [](Random& random) { return varying(1, 0, random); }},
      {"correlated normal tastes", 1, [](Random& random) { return varying(1, 2, random); }},
      {"three groups that vary", 3, [](Random& random) { return varying(3, 2, random); }},
      {"three groups and a bot", 3,
       [](Random& random) {
         return with_bot(simulate_panel(three_tastes(50, random), {20'000, 10, 2}, random), 50'000, random);
       }},
      {"unequal shares", 12, unequal_shares},
      {"a catalogue", 8, catalogue}};
  bool met = true;
  for (const auto& [name, groups, simulate] : shapes) {
    uint64_t right = 0;
    std::clock_t ticks = 0;
    std::printf("%-28s", name);
    for (uint64_t seed = first; seed < first + seeds; ++seed) {
      Random random = random_stream(seed, groups);
      const Panel panel = simulate(random);
      const Evidence evidence(panel);
      ticks -= std::clock();
      const size_t found = find_groups(evidence, kMostChosen).count;
      ticks += std::clock();
      right += found == groups || find_echo(panel) != Echo::none ? 1 : 0;
      if (found != groups) std::printf(" [%zu]", found);
    }
    std::printf(" %zu on %lu of %lu, in %.2f CPU s each\n", groups, right, seeds,
                static_cast<double>(ticks) / CLOCKS_PER_SEC / static_cast<double>(seeds));
    std::fflush(stdout);
    met &= 10 * right >= 9 * seeds;
  }
  return met;
}

}  // namespace
}  // namespace mmnl::test

int main(int argc, char** argv) try {
  return mmnl::test::study_groups(argc > 1 ? std::stoul(argv[1]) : 20, argc > 2 ? std::stoul(argv[2]) : 0)
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::printf("MISSED: %s\n", error.what());
  return 1;
}
