// Scores priors by held-out likelihood on sparse and dense data, real and simulated. A prior's regret on a
// data set is how far it falls short of the best fixed one there, in percent of the log-likelihood. The
// learned prior's must be at most 0.3 on average and 3 at worst.

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>

#include "fit/fit.h"
#include "kernel/panel_likelihood.h"
#include "selection/folds.h"
#include "support/real_data.h"
#include "support/simulation.h"

namespace mmnl::test {
namespace {

constexpr double kLearned = 0;
constexpr std::array kPriors{kLearned, 0.001, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 10.0};
using ByPrior = std::array<double, kPriors.size()>;

void add_held_out(const Panel& training, const Panel& held_out, size_t components, ByPrior& totals) {
  const Evidence evidence(training);
  for (size_t index = 0; index < kPriors.size(); ++index) {
    FitOptions fit;
    if (kPriors[index] != kLearned) fit.prior = kPriors[index];
    SearchOptions options = search_options(components, fit);
    if (fit.prior) options.effort = kQuickEffort;
    totals[index] += log_likelihood(held_out, maximise_likelihood(evidence, options).mixture);
  }
}

// Sparse data trains on a small part of the people, and dense data on four fifths.
ByPrior score_real(const Panel& panel, size_t components, double fraction) {
  Random random(1);
  ByPrior totals{};
  for (int repeat = 0; repeat < (fraction < 0.5 ? 20 : 1); ++repeat) {
    for (Fold& fold : deal_folds(panel, 5, random)) {
      Panel held_out = panel;
      held_out.weights.assign(fold.held_out.begin(), fold.held_out.end());
      const Panel training = thin_panel(fold.training, std::min(1.0, fraction / 0.8), random);
      add_held_out(training, held_out, components, totals);
      if (fraction < 0.5) break;
    }
  }
  return totals;
}

ByPrior score_simulated(size_t items, size_t components, double spread, const Design& design) {
  Random random(1);
  ByPrior totals{};
  for (int repeat = 0; repeat < 4; ++repeat) {
    const Mixture truth = random_mixture(items, components, random, spread);
    const Panel training = simulate_panel(truth, design, random);
    add_held_out(training, simulate_panel(truth, {2000, design.rows_each, design.shown, design.form}, random),
                 components, totals);
  }
  return totals;
}

void print_regrets(const std::string& name, const ByPrior& regrets) {
  std::printf("%-44s", name.c_str());
  for (const double regret : regrets) std::printf(" %6.2f", regret);
  std::printf("\n");
}

int study_priors() {
  std::printf("%-43s learned", "prior");
  for (const double prior : std::span(kPriors).subspan(1)) std::printf(" %6g", prior);
  std::printf("\n");
  ByPrior worst{};
  ByPrior mean{};
  double sets = 0;
  const auto report = [&](const std::string& name, ByPrior scores) {
    const double best = *std::max_element(scores.begin() + 1, scores.end());
    ++sets;
    for (size_t index = 0; index < kPriors.size(); ++index) {
      scores[index] = 100 * (scores[index] / best - 1);
      worst[index] = std::max(worst[index], scores[index]);
      mean[index] += (scores[index] - mean[index]) / sets;
    }
    print_regrets(name, scores);
  };

  for (const auto& [name, sparse] : {std::pair("dublin_west_2002", 0.002), std::pair("apa_1980", 0.004),
                                     std::pair("llmfao_votes", 0.1), std::pair("beaches", 0.15)}) {
    const std::optional<Summary> summary = load_real_data(name);
    if (!summary) std::printf("%s is absent\n", name);
    if (!summary) continue;
    for (const double fraction : {sparse, 0.8}) {
      for (const size_t components : {1, 3}) {
        report(concat(name, ", ", 100 * fraction, "% of people, K ", components),
               score_real(summary->panel, components, fraction));
      }
    }
  }
  for (const double spread : {0.5, 1.0, 2.0, 4.0}) {
    const std::string scale = concat("sd ", spread, ", ");
    report(scale + "10 pairs an item", score_simulated(400, 1, spread, {400, 5, 2}));
    report(scale + "200 pairs an item", score_simulated(100, 1, spread, {2000, 5, 2}));
    report(scale + "25 choices from 5 an item", score_simulated(400, 1, spread, {400, 5, 5, Form::choice}));
    report(scale + "K 3, 20 pairs a utility", score_simulated(50, 3, spread, {100, 15, 2}));
    report(scale + "K 3, 300 pairs a utility", score_simulated(30, 3, spread, {1350, 10, 2}));
  }
  print_regrets("worst", worst);
  print_regrets("mean", mean);
  return mean[0] <= 0.3 && worst[0] <= 3 ? 0 : 1;
}

}  // namespace
}  // namespace mmnl::test

int main() { return mmnl::test::study_priors(); }
