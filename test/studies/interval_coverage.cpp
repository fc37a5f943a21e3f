// How often 95% intervals cover the truth, and the CPU time that they take on one thread.
// Usage: interval_coverage [SIMULATIONS]                many small fits, which must cover 93% to 97%
//        interval_coverage differences [SIMULATIONS]    the same for differences
//        interval_coverage large                        one fit at each size; they must cover 92% to 98%

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <ctime>

#include "fit/fit.h"
#include "inference/differences.h"
#include "inference/intervals.h"
#include "model/scores.h"
#include "support/simulation.h"
#include "support/summaries.h"

namespace mmnl::test {
namespace {

double seconds_since(std::clock_t start) {
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

size_t nearest_component(const Mixture& truth, const Mixture& fitted, size_t k) {
  std::vector<double> gaps(truth.components());
  for (size_t item = 0; item < truth.items(); ++item) {
    for (size_t l = 0; l < gaps.size(); ++l)
      gaps[l] += std::pow(fitted.utility(item, k) - truth.utility(item, l), 2);
  }
  return std::min_element(gaps.begin(), gaps.end()) - gaps.begin();
}

class Coverage {
 public:
  void add(Panel panel, Mixture truth) {
    const Summary summary = numbered_summary(std::move(panel));
    const Evidence evidence(summary.panel);
    evidence.islands.centre(truth.utilities);
    FitOptions options;
    options.components = truth.components();
    std::clock_t start = std::clock();
    const Model model = fit_model(summary, options).model;
    fit_seconds_ += seconds_since(start);
    start = std::clock();
    const Intervals intervals = find_intervals(model, summary, 0.95);
    interval_seconds_ += seconds_since(start);
    ++fits_;
    for (size_t k = 0; k < truth.components(); ++k) {
      const size_t twin = nearest_component(truth, model.mixture, k);
      for (size_t item = 0; item < truth.items(); ++item, ++utilities_) {
        const Interval& interval = intervals.utilities[item * truth.components() + k];
        const double wanted = truth.utility(item, twin);
        covered_ += interval.low <= wanted && wanted <= interval.high ? 1 : 0;
      }
      for (const auto [item, rank] : ranking_of(truth, twin)) {
        const Interval& interval = intervals.utilities[item * truth.components() + k];
        covered_ranks_ += interval.best_rank <= rank && rank <= interval.worst_rank ? 1 : 0;
      }
      ++shares_;
      const double miss = std::abs(model.mixture.shares[k] - truth.shares[twin]);
      covered_shares_ += miss <= 1.96 * intervals.share_errors[k] ? 1 : 0;
    }
  }

  [[nodiscard]] bool report(const std::string& name, double least, double most) const {
    const double percent = 100 * covered_ / utilities_;
    std::printf("%-62s utilities %5.1f%%  ranks %5.1f%%  fit %7.3f s  intervals %7.3f s", name.c_str(),
                percent, 100 * covered_ranks_ / utilities_, fit_seconds_ / fits_, interval_seconds_ / fits_);
    if (fits_ > 1 && shares_ > fits_) std::printf("  shares %5.1f%%", 100 * covered_shares_ / shares_);
    std::printf("\n");
    std::fflush(stdout);
    return percent >= least && percent <= most && covered_ranks_ >= 0.93 * utilities_;
  }

 private:
  double fits_ = 0;
  double utilities_ = 0;
  double covered_ = 0;
  double covered_ranks_ = 0;
  double shares_ = 0;
  double covered_shares_ = 0;
  double fit_seconds_ = 0;
  double interval_seconds_ = 0;
};

// The one component that best fits endless pairs from the whole population.
Mixture best_single_component(const Mixture& truth, double draws = 0) {
  Panel pairs;
  pairs.items = truth.items();
  for (Item a = 0; a < pairs.items; ++a) {
    for (Item b = 0; b < pairs.items; ++b) {
      double probability = 0;
      for (size_t k = 0; k < truth.components(); ++k) {
        probability += truth.shares[k] / (1 + std::exp(truth.utility(b, k) - truth.utility(a, k)));
      }
      if (a != b) pairs.add_person({{Row::kPairHeader, a, b}}, 1e6 * ((1 - draws) * probability + draws / 2));
    }
  }
  return maximise_likelihood(Evidence(pairs), {1, 1e-9}).mixture;
}

// Turns some pairs into draws, at random, and gives others a weight of a third.
Panel with_draws_and_weights(const Panel& pairs, double draws, double weighted, Random& random) {
  Panel panel;
  panel.items = pairs.items;
  panel.named = pairs.named;
  for (size_t person = 0; person < pairs.persons(); ++person) {
    std::vector<Word> rows;
    for (const Row pair : pairs.rows_of(person)) {
      const Word form = draw_uniform(random) < draws ? Row::make_header(Form::match, 2) : Row::kPairHeader;
      const std::array<Word, 5> row{form, pair.items()[0], pair.items()[1], 0,
                                    std::bit_cast<uint64_t>(0.5) >> 32};
      std::array<Word, 7> timed{};
      rows.insert(rows.end(), timed.data(),
                  write_row(Row(row.data()), draw_uniform(random) < weighted ? 1.0 / 3 : 1, timed.data()));
    }
    panel.add_person(rows, 1);
  }
  return panel;
}

// Each component's utilities where a draw is half a win.
Mixture at_half_wins(Mixture truth, double draws) {
  for (size_t k = 0; k < truth.components(); ++k) {
    const Mixture own = best_single_component(truth.select({k}), draws);
    for (size_t item = 0; item < truth.items(); ++item) truth.utility(item, k) = own.utilities[item];
  }
  return truth;
}

// Draws and weights make answers vary less than the Hessian says, so these need only cover enough.
bool study_readings(int simulations) {
  bool passed = true;
  for (const double draws : {0.1, 0.4, 0.0}) {
    Coverage coverage;
    for (int simulation = 0; simulation < simulations; ++simulation) {
      Random random = random_stream(3, simulation);
      const Mixture truth = random_mixture(20, 3, random);
      const Panel pairs = simulate_panel(truth, {2000, 12, 2}, random);
      coverage.add(with_draws_and_weights(pairs, draws, draws == 0 ? 0.5 : 0, random),
                   at_half_wins(truth, draws));
    }
    passed &= coverage.report(
        draws == 0 ? "3 components, half the pairs weighted" : concat("3 components, draws ", draws), 93,
        100);
  }
  return passed;
}

bool study_small(int simulations) {
  struct Case {
    const char* name;
    size_t items;
    size_t components;
    size_t fitted;
    Design design;
  };
  bool passed = true;
  for (const Case& one : {Case{"1 component, 10 pairs each", 20, 1, 1, {2000, 10, 2}},
                          Case{"3 components, 10 pairs each", 20, 3, 3, {2000, 10, 2}},
                          Case{"3 components, one ranking of 8 each", 10, 3, 3, {2000, 1, 8}},
                          Case{"1 component fitted to 3, 10 pairs each", 20, 3, 1, {2000, 10, 2}},
                          Case{"1 component fitted to 3, 50 pairs each", 10, 3, 1, {2000, 50, 2}}}) {
    Coverage coverage;
    for (int simulation = 0; simulation < simulations; ++simulation) {
      Random random = random_stream(1, simulation);
      const Mixture truth = random_mixture(one.items, one.components, random);
      coverage.add(simulate_panel(truth, one.design, random),
                   one.fitted == one.components ? truth : best_single_component(truth));
    }
    passed &= coverage.report(concat(one.items, " items, ", one.name), 93, 97);
  }
  return passed;
}

// Items meet only those within ten places of them, so that errors are shared along a band.
Panel pairs_of_neighbours(const Mixture& truth, size_t pairs, Random& random) {
  Panel panel;
  panel.items = truth.items();
  while (panel.persons() < pairs) {
    const size_t first = draw_index(random, panel.items);
    std::vector<Word> row{Row::kPairHeader, static_cast<Item>(first),
                          static_cast<Item>((first + 1 + draw_index(random, 10)) % panel.items)};
    rank_items(truth, 0, std::span(row).subspan(1), random);
    panel.add_person(row, 1);
  }
  return panel;
}

// Players meet only those of about their own strength, so that the errors' smooth parts are very soft.
Panel pairs_on_a_ladder(Mixture& truth, size_t reach, Random& random) {
  std::ranges::sort(truth.utilities);
  for (double& utility : truth.utilities) utility *= 2;
  Panel panel;
  panel.items = truth.items();
  for (Item first = 0; first < panel.items; ++first) {
    for (size_t game = 0; game < 2 * reach && first + 1 + game / 2 < panel.items; ++game) {
      std::vector<Word> row{Row::kPairHeader, first, static_cast<Item>(first + 1 + game / 2)};
      rank_items(truth, 0, std::span(row).subspan(1), random);
      panel.add_person(row, 1);
    }
  }
  return panel;
}

// Differences between neighbours, and between items far apart. On a ladder all of a data set's errors move
// together, so it takes many.
bool study_differences(int simulations) {
  bool passed = true;
  for (const size_t items : {20, 600, 10'000}) {
    const bool is_ladder = items == 600;
    double covered = 0;
    double count = 0;
    for (int simulation = 0; simulation < simulations; ++simulation) {
      Random random = random_stream(2, simulation);
      Mixture truth = random_mixture(items, items == 20 ? 3 : 1, random);
      const Summary summary =
          numbered_summary(is_ladder ? pairs_on_a_ladder(truth, 30, random)
                                     : simulate_panel(truth, {2000 + items, 10, 2}, random));
      FitOptions options;
      options.components = truth.components();
      const Model model = fit_model(summary, options).model;
      std::vector<Item> asked;
      for (size_t item = draw_index(random, items / 10 - 1); item < items; item += items / 10)
        asked.insert(asked.end(), {static_cast<Item>(item), static_cast<Item>(item + 1)});
      for_each_difference(model, *covariance_of(model, summary), asked, 0.95, [&](const Difference& row) {
        const size_t twin = nearest_component(truth, model.mixture, row.component);
        const double wanted = truth.utility(asked[row.a], twin) - truth.utility(asked[row.b], twin);
        covered += std::abs(row.value - wanted) <= row.margin ? 1 : 0;
        ++count;
      });
    }
    std::printf("%zu items%s: differences %5.1f%%\n", items, is_ladder ? " on a ladder" : "",
                100 * covered / count);
    passed &= std::abs(100 * covered / count - 95) <= 2;
  }
  return passed;
}

bool study_large() {
  Random random(1);
  bool passed = true;
  // So few intervals cannot measure their coverage.
  constexpr size_t kFewUtilities = 1000;
  const auto run = [&](const std::string& name, Panel panel, const Mixture& truth) {
    Coverage coverage;
    coverage.add(std::move(panel), truth);
    passed &= coverage.report(concat(truth.items(), " items, K ", truth.components(), ", ", name), 92, 98) ||
              truth.utilities.size() < kFewUtilities;
  };
  const auto run_design = [&](size_t items, size_t components, const Design& design) {
    const Mixture truth = random_mixture(items, components, random);
    run(concat(design.respondents, " x ", design.rows_each, " rows of ", design.shown,
               design.exposure.empty() ? "" : ", Zipf"),
        simulate_panel(truth, design, random), truth);
  };
  run_design(10, 3, {200'000, 1, 10});
  run_design(100, 1, {200'000, 10, 2});
  run_design(100, 4, {100'000, 20, 2});
  run_design(1000, 1, {100'000, 10, 2});
  run_design(1000, 4, {50'000, 20, 2});
  run_design(10'000, 1, {20'000, 10, 5, Form::choice});
  run_design(10'000, 3, {50'000, 40, 2});
  run_design(100'000, 1, {200'000, 10, 2});
  std::vector<double> zipf(100'000);
  for (size_t item = 0; item < zipf.size(); ++item) zipf[item] = 1 / static_cast<double>(item + 10);
  run_design(100'000, 1, {200'000, 10, 2, Form::ranking, zipf});
  run_design(100'000, 3, {100'000, 40, 2, Form::ranking, zipf});
  const Mixture truth = random_mixture(100'000, 1, random);
  run("2000000 pairs of neighbours", pairs_of_neighbours(truth, 2'000'000, random), truth);
  return passed;
}

}  // namespace
}  // namespace mmnl::test

int main(int argc, char** argv) {
  const std::string argument = argc > 1 ? argv[1] : "200";
  if (argument == "large") return mmnl::test::study_large() ? 0 : 1;
  if (argument == "differences")
    return mmnl::test::study_differences(argc > 2 ? std::stoi(argv[2]) : 100) ? 0 : 1;
  const bool passed = mmnl::test::study_small(std::stoi(argument));
  return mmnl::test::study_readings(std::stoi(argument)) && passed ? 0 : 1;
}
