// The likelihood kernel against the model's definition, with derivatives by finite differences.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/limits.h"
#include "kernel/panel_likelihood.h"
#include "support/answers.h"
#include "support/scoped_host.h"
#include "support/simulation.h"

namespace mmnl::test {
namespace {

using Exact = long double;

// One person's log-likelihood in one component, and its first two derivatives by each utility.
struct Differences {
  Exact value = 0;
  std::vector<Exact> gradients;
  std::vector<Exact> diagonals;
};

Differences differentiate(std::span<const Answer> rows, const Mixture& mixture, size_t k) {
  constexpr Exact kStep = 1e-4;
  std::vector<Exact> weights(mixture.items());
  for (size_t item = 0; item < weights.size(); ++item)
    weights[item] = std::exp(Exact{mixture.utility(item, k)});
  Differences result{0, std::vector<Exact>(weights.size()), std::vector<Exact>(weights.size())};
  for (const Answer& row : rows) {
    const Exact times = row.respondent ? row.times : 1;
    const Exact here = log_probability_of(row, weights);
    result.value += times * here;
    const auto levels = levels_of(row, weights.size());
    for (size_t item = 0; item < weights.size(); ++item) {
      if (!levels[item]) continue;
      const auto moved = [&](Exact step) {
        const Exact weight = std::exchange(weights[item], weights[item] * std::exp(step));
        const Exact there = log_probability_of(row, weights);
        weights[item] = weight;
        return there;
      };
      const Exact up = moved(kStep);
      const Exact down = moved(-kStep);
      result.gradients[item] += times * (up - down) / (2 * kStep);
      result.diagonals[item] += times * (2 * here - up - down) / (kStep * kStep);
    }
  }
  return result;
}

struct BruteForce {
  Statistics sums;
  std::vector<double> memberships;  // named respondents first, in order
  double rows = 0;                  // by weight: the scale of rounding errors

  BruteForce(std::span<const Answer> answers, const Mixture& mixture) {
    sums.members.assign(mixture.components(), 0);
    sums.gradient.assign(mixture.utilities.size() + mixture.components(), 0);
    sums.diagonal = sums.gradient;
    std::map<int64_t, std::vector<Answer>> named;
    for (const Answer& answer : answers) {
      rows += answer.times;
      if (answer.respondent) named[*answer.respondent].push_back(answer);
    }
    for (const auto& [respondent, own] : named) add_person(own, 1, mixture);
    for (const Answer& answer : answers) {
      if (!answer.respondent) add_person({&answer, 1}, answer.times, mixture);
    }
  }

  void add_person(std::span<const Answer> own, double people, const Mixture& mixture) {
    const size_t components = mixture.components();
    std::vector<Differences> each;
    Exact top = -INFINITY;
    for (size_t k = 0; k < components; ++k) {
      each.push_back(differentiate(own, mixture, k));
      top = std::max(top, each[k].value += std::log(mixture.shares[k]));
    }
    Exact total = 0;
    for (const Differences& component : each) total += std::exp(component.value - top);
    sums.log_likelihood += people * static_cast<double>(top + std::log(total));
    for (size_t k = 0; k < components; ++k) {
      memberships.push_back(static_cast<double>(std::exp(each[k].value - top) / total));
      const double members = people * memberships.back();
      sums.members[k] += members;
      sums.gradient[mixture.utilities.size() + k] += members - people * mixture.shares[k];
      sums.diagonal[mixture.utilities.size() + k] += (members + people * mixture.shares[k]) / 2;
      for (size_t item = 0; item < mixture.items(); ++item) {
        sums.gradient[item * components + k] += members * static_cast<double>(each[k].gradients[item]);
        sums.diagonal[item * components + k] += members * static_cast<double>(each[k].diagonals[item]);
      }
    }
  }
};

// Infinite if a NaN is among them.
double largest_gap(std::span<const double> found, std::span<const double> wanted) {
  double gap = found.size() == wanted.size() ? 0 : INFINITY;
  for (size_t cell = 0; cell < found.size() && std::isfinite(gap); ++cell) {
    gap = std::isnan(found[cell]) ? INFINITY : std::max(gap, std::abs(found[cell] - wanted[cell]));
  }
  return gap;
}

void expect_statistics(const Statistics& found, const BruteForce& truth, Order order, Precision precision,
                       bool exact_diagonal) {
  const bool full = precision == Precision::full;
  const Statistics& wanted = truth.sums;
  EXPECT_NEAR(found.log_likelihood, wanted.log_likelihood,
              (full ? 1e-11 : 1e-6) * (truth.rows - wanted.log_likelihood));
  EXPECT_LE(largest_gap(found.members, wanted.members), (full ? 1e-9 : 1e-5) * truth.rows);
  if (order == Order::value) return;
  EXPECT_LE(largest_gap(found.gradient, wanted.gradient), (full ? 2e-9 : 2e-5) * truth.rows);
  if (order == Order::gradient) return;
  // A tie's diagonal only shapes the optimiser's steps, and the kernel approximates it.
  EXPECT_LE(largest_gap(found.diagonal, wanted.diagonal), (!exact_diagonal ? 0.15
                                                           : full          ? 1e-7
                                                                           : 1e-4) *
                                                              truth.rows);
}

// In every order and precision, on every instruction set, and with one object throughout, as a fit has.
void expect_kernel_agrees(std::span<const Answer> answers, const Mixture& mixture) {
  const Summary summary = summarise(answers);
  ASSERT_EQ(summary.items[summary.items.size() - 1], std::to_string(summary.items.size() - 1));
  const BruteForce truth(answers, mixture);
  const bool has_ties = std::any_of(answers.begin(), answers.end(),
                                    [](const Answer& answer) { return answer.kind == Answer::Kind::rated; });
  PanelLikelihood kernel(summary.panel);
  on_each_instruction_set([&] {
    for (const Precision precision : {Precision::single, Precision::full}) {
      for (const Order order : {Order::value, Order::gradient, Order::diagonal}) {
        SCOPED_TRACE(concat("precision ", static_cast<int>(precision), ", order ", static_cast<int>(order)));
        Statistics found;
        kernel.evaluate(mixture, order, precision, found);
        expect_statistics(found, truth, order, precision, !has_ties);
      }
      const size_t named = summary.panel.named * mixture.components();
      EXPECT_LE(largest_gap(std::span(kernel.posteriors(mixture, precision).memberships.data(), named),
                            std::span(truth.memberships).first(named)),
                precision == Precision::full ? 1e-9 : 1e-3);
    }
  });
}

// Each component's utilities lie in three clusters, `spread` from end to end.
Mixture stretched_mixture(size_t items, size_t components, double spread, Random& random) {
  Mixture mixture = random_mixture(items, components, random);
  for (size_t item = 0; item < items; ++item) {
    for (size_t k = 0; k < components; ++k) {
      mixture.utility(item, k) += spread / 2 * (static_cast<double>((item + k) % 3) - 1);
    }
  }
  return mixture;
}

// A spread of 50 still fits floats, 80 and 590 need doubles, and 1500 needs long doubles.
TEST(Kernel, EveryFormInEveryWidthOfNumber) {
  Random random(1);
  for (size_t kind = 0; kind < Answer::kKinds; ++kind) {
    for (const double spread : {0, 50, 80, 590, 1500}) {
      for (const size_t components : {1, 5}) {
        SCOPED_TRACE(concat("kind ", kind, ", spread ", spread, ", components ", components));
        const Survey survey{.items = 7, .rows = 30, .times = {1, 1, 3, 0.25}, .kind = Answer::Kind(kind)};
        expect_kernel_agrees(random_answers(survey, random),
                             stretched_mixture(7, components, spread, random));
      }
    }
  }
}

TEST(Kernel, MixedFormsWithAnyNumberOfComponents) {
  Random random(2);
  std::vector<size_t> counts(20);
  std::iota(counts.begin(), counts.end(), 1);
  counts.insert(counts.end(), {33, kMaxComponents});
  for (const size_t components : counts) {
    SCOPED_TRACE(components);
    expect_kernel_agrees(
        random_answers({.items = 6, .rows = 40, .respondents = 20, .times = {1, 2.5}}, random),
        stretched_mixture(6, components, components % 8 == 1 ? 700 : 0, random));
  }
}

// One of them may need wider numbers than the others.
TEST(Kernel, MixturesThatShareAPassDoNotMix) {
  Random random(20);
  const std::vector<Answer> answers = random_answers({.items = 6, .rows = 30, .times = {1, 2.5}}, random);
  const Summary summary = summarise(answers);
  PanelLikelihood kernel(summary.panel);
  for (const auto& [components, count] : {std::pair(1, 5), {2, 2}, {2, 3}, {2, 9}, {3, 4}, {5, 3}, {9, 2}}) {
    SCOPED_TRACE(concat(count, " of ", components));
    std::vector<Parameters> mixtures;
    std::vector<BruteForce> truths;
    for (int index = 0; index < count; ++index) {
      mixtures.emplace_back(stretched_mixture(6, components, count == 3 && index == 2 ? 80 : 0, random));
      truths.emplace_back(answers, mixtures.back().mixture());
    }
    on_each_instruction_set([&] {
      std::vector<Statistics> found(mixtures.size());
      std::vector<Evaluation> all;
      for (size_t index = 0; index < found.size(); ++index) all.push_back({&mixtures[index], &found[index]});
      kernel.evaluate_together(all, Order::diagonal);
      for (size_t index = 0; index < found.size(); ++index)
        expect_statistics(found[index], truths[index], Order::diagonal, Precision::single, false);
    });
  }
}

TEST(Kernel, TinyAndHugeTimes) {
  Random random(3);
  for (const double times : {1e-300, 1e-40, 1e-12, 1e12, 1e28}) {
    SCOPED_TRACE(times);
    std::vector<Answer> answers = random_answers({.times = {times}}, random);
    for (Answer& answer : answers) answer.respondent.reset();
    expect_kernel_agrees(answers, random_mixture(9, 3, random));
  }
  for (const double times : {1e12, 1e28}) {
    expect_kernel_agrees(random_answers({.times = {times}}, random), random_mixture(9, 1, random));
  }
}

TEST(Kernel, ComponentWithNoShare) {
  Random random(4);
  for (const double spread : {0, 700}) {
    Mixture mixture = stretched_mixture(9, 3, spread, random);
    mixture.shares = {0, 0.25, 0.75};
    expect_kernel_agrees(random_answers({}, random), mixture);
  }
}

TEST(Kernel, BallotsOutrankItemsThatOnlyTheMixtureHas) {
  Random random(5);
  expect_kernel_agrees(random_answers({.items = 4, .kind = Answer::Kind::ballot}, random),
                       random_mixture(11, 2, random));
}

// The weight of the unlisted items is the total less the listed, until that loses too many digits.
TEST(Kernel, BallotsThatListNearlyAllTheWeight) {
  const std::vector<Answer> answers{{Answer::Kind::ballot, {0, 1, 2}, 3}, {Answer::Kind::ballot, {3, 4}, 2}};
  for (int lead = 0; lead < 40; ++lead) {
    SCOPED_TRACE(lead);
    Mixture mixture(5, 1);
    mixture.utilities = {lead + 0.3, lead - 0.2, 0.4, 0.1, -0.6};
    const Panel panel = summarise(answers).panel;
    const BruteForce truth(answers, mixture);
    Statistics found;
    PanelLikelihood(panel).evaluate(mixture, Order::gradient, Precision::full, found);
    EXPECT_NEAR(found.log_likelihood, truth.sums.log_likelihood, 1e-9);
    EXPECT_LE(largest_gap(found.gradient, truth.sums.gradient), 1e-8);
  }
}

TEST(Kernel, UtilitiesAtTheirLimit) {
  Random random(6);
  for (size_t kind = 0; kind < Answer::kKinds; ++kind) {
    SCOPED_TRACE(kind);
    Mixture mixture(3, 2);
    mixture.utilities = {kMaxUtility, -kMaxUtility, 0, 1, -kMaxUtility, kMaxUtility};
    std::vector<Answer> answers = random_answers({.items = 3, .kind = Answer::Kind(kind)}, random);
    // The reference's own product would underflow on a tie.
    for (Answer& answer : answers) {
      if (answer.kind == Answer::Kind::rated && answer.numbers.size() == 3) answer.numbers[2] = -1;
    }
    const double wanted = BruteForce(answers, mixture).sums.log_likelihood;
    EXPECT_NEAR(log_likelihood(summarise(answers).panel, mixture), wanted, -1e-12 * wanted);
  }
}

TEST(Kernel, LongHistoryDoesNotUnderflow) {
  Random random(7);
  std::vector<Answer> answers =
      random_answers({.items = 150, .rows = 9000, .kind = Answer::Kind::pair}, random);
  const std::vector<Answer> others = random_answers({.items = 150, .rows = 100}, random);
  answers.insert(answers.end(), others.begin(), others.end());
  for (Answer& answer : answers) answer.respondent = 1;
  expect_kernel_agrees(answers, random_mixture(150, 2, random));
}

TEST(Kernel, SurveyWeightMultipliesAPersonsLogLikelihood) {
  Random random(8);
  std::vector<Answer> answers = random_answers({}, random);
  Panel panel = summarise(answers).panel;
  panel.weights[0] = 2;
  panel.weights[1] = 0;
  for (Answer answer : std::vector(answers)) {
    if (answer.respondent != 0) continue;
    answer.respondent = 100;
    answers.push_back(answer);
  }
  std::erase_if(answers, [](const Answer& answer) { return answer.respondent == 1; });
  const Mixture mixture = random_mixture(9, 3, random);
  Statistics found;
  PanelLikelihood(panel).evaluate(mixture, Order::gradient, Precision::full, found);
  expect_statistics(found, BruteForce(answers, mixture), Order::gradient, Precision::full, false);
}

TEST(Kernel, PartsAddUpToTheSameBitsOnAnyThreads) {
  Random random(9);
  const std::vector<Answer> answers =
      random_answers({.items = 12, .rows = 16'000, .respondents = 3000}, random);
  const Panel panel = summarise(answers).panel;
  const Mixture mixture = random_mixture(12, 2, random);
  for (const Precision precision : {Precision::single, Precision::full}) {
    Statistics alone;
    PanelLikelihood(panel).evaluate(mixture, Order::diagonal, precision, alone);
    for (size_t threads = 2; threads <= 4; ++threads) {
      const ScopedHost scope(threads);
      Statistics found;
      PanelLikelihood(panel).evaluate(mixture, Order::diagonal, precision, found);
      EXPECT_TRUE(found.log_likelihood == alone.log_likelihood && found.members == alone.members &&
                  found.gradient == alone.gradient && found.diagonal == alone.diagonal);
    }
    if (precision == Precision::full) {
      expect_statistics(alone, BruteForce(answers, mixture), Order::diagonal, precision, false);
    }
  }
}

TEST(Kernel, RenamingItemsKeepsTheLikelihood) {
  Random random(10);
  for (int round = 0; round < 20; ++round) {
    std::vector<Answer> answers = random_answers({.times = {1, 0.3}}, random);
    const Mixture mixture = random_mixture(9, 3, random);
    const double before = log_likelihood(summarise(answers).panel, mixture);
    std::vector<Item> names(9);
    std::iota(names.begin(), names.end(), 0);
    std::shuffle(names.begin(), names.end(), random);
    Mixture renamed = mixture;
    for (Item item = 0; item < 9; ++item)
      std::copy_n(&mixture.utilities[item * 3], 3, &renamed.utility(names[item], 0));
    for (Answer& answer : answers) {
      for (Item& item : answer.shown) item = names[item];
    }
    EXPECT_NEAR(log_likelihood(summarise(answers).panel, renamed), before, 1e-10);
  }
}

// `tied` items above two others.
std::vector<Answer> one_tie(size_t tied) {
  Answer answer{Answer::Kind::rated, std::vector<Item>(tied + 2), 0, std::vector<double>(tied, 1)};
  std::iota(answer.shown.begin(), answer.shown.end(), 0);
  answer.numbers.resize(tied + 2, 0);
  return {answer};
}

// The tied utilities scatter by `spread` around `lead`.
Mixture tie_mixture(size_t tied, size_t components, double spread, double lead, Random& random) {
  Mixture mixture(tied + 2, components);
  for (size_t cell = 0; cell < tied * components; ++cell) {
    mixture.utilities[cell] = lead + spread * (draw_uniform(random) - 0.5);
  }
  return mixture;
}

// Up to 7 items are summed over subsets, and more are integrated.
TEST(Ties, MatchTheSumOverAllOrderings) {
  Random random(11);
  double worst = 0;
  for (size_t tied = 2; tied <= 9; ++tied) {
    const std::vector<Answer> answers = one_tie(tied);
    const Panel panel = summarise(answers).panel;
    for (const double spread : {0, 3, 12, 40}) {
      for (const double lead : {-700, -200, -25, -6, -2, 0, 2, 4, 8, 25, 200, 700}) {
        if (tied == 9 && spread != 3) continue;
        const Mixture mixture = tie_mixture(tied, 1, spread, lead, random);
        std::vector<Exact> weights;
        for (const double utility : mixture.utilities) weights.push_back(std::exp(Exact{utility}));
        const auto wanted = static_cast<double>(log_probability_of(answers[0], weights));
        on_each_instruction_set([&] {
          const double found = log_likelihood(panel, mixture);
          EXPECT_NEAR(found, wanted, 1e-8) << tied << " items, spread " << spread << ", lead " << lead;
          worst = std::max(worst, std::abs(found - wanted));
        });
      }
    }
  }
  RecordProperty("largest_error", concat(worst));
}

// The components' peaks lie far apart, so some lanes finish their integral long before others.
TEST(Ties, HaveTheGradientsOfTheSumOverAllOrderings) {
  Random random(12);
  for (const size_t tied : {7, 8}) {
    for (const double lead : {-20, 0, 20, 700}) {
      SCOPED_TRACE(concat(tied, " items, lead ", lead));
      Mixture mixture = tie_mixture(tied, 2, 6, lead, random);
      mixture.utility(tied, 1) += 3;
      const std::vector<Answer> answers = one_tie(tied);
      const BruteForce truth(answers, mixture);
      const Panel panel = summarise(answers).panel;
      for (const Precision precision : {Precision::single, Precision::full}) {
        Statistics found;
        PanelLikelihood(panel).evaluate(mixture, Order::gradient, precision, found);
        expect_statistics(found, truth, Order::gradient, precision, false);
      }
    }
  }
}

// With equal weights every ordering is as likely as any other: the probability is the product of j w / (S + j
// w).
// Efron's formula is exact where the tied items are equal.
TEST(Ties, AreApproximatedExactlyAmongEquals) {
  const Summary summary =
      summarise({{{Answer::Kind::rated, {0, 1, 2, 3, 4, 5, 6, 7}, 0, {2, 2, 2, 2, 2, 2, 1, 0}}}});
  Parameters parameters({8, 0, 0, 1});
  parameters.values = {1, 1, 1, 1, 1, 1, 2, -1, 0};
  Statistics exact;
  Statistics approximate;
  PanelLikelihood(summary.panel).evaluate(parameters, Order::gradient, Precision::full, exact);
  PanelLikelihood(summary.panel, Ties::approximate)
      .evaluate(parameters, Order::gradient, Precision::full, approximate);
  EXPECT_NEAR(approximate.log_likelihood, exact.log_likelihood, 1e-12);
  EXPECT_LE(largest_gap(approximate.gradient, exact.gradient), 1e-12);
}

TEST(Ties, LargeAndEvenOnesMatchTheClosedForm) {
  Random random(13);
  for (const size_t tied : {10, 30, 500, 5000}) {
    const Panel panel = summarise(one_tie(tied)).panel;
    for (const double lead : {-650, -30, -8, -3, 0, 1, 3, 6, 30}) {
      SCOPED_TRACE(concat(tied, " items, lead ", lead));
      Exact wanted = 0;
      Exact gradient = 0;
      for (size_t left = 1; left <= tied; ++left) {
        const Exact odds = 2 / (static_cast<Exact>(left) * std::exp(Exact{lead}));
        wanted -= std::log1p(odds);
        gradient += odds / (1 + odds);
      }
      for (const Precision precision : {Precision::single, Precision::full}) {
        const double tolerance = precision == Precision::full ? 1e-8 : 1e-3;
        Statistics found;
        PanelLikelihood(panel).evaluate(tie_mixture(tied, 1, 0, lead, random), Order::gradient, precision,
                                        found);
        EXPECT_NEAR(found.log_likelihood, wanted, tolerance * (1 - wanted / 1000));
        EXPECT_NEAR(-2 * found.gradient[tied], gradient, tolerance * (1 + gradient));
      }
    }
  }
}

TEST(Ties, LargeAndUnevenOnesMatchAFineIntegral) {
  constexpr double kStep = 0.02;
  Random random(14);
  for (const size_t tied : {20, 300}) {
    const Panel panel = summarise(one_tie(tied)).panel;
    for (const double spread : {2, 10}) {
      for (const double lead : {-6, 0, 3, 9}) {
        const Mixture mixture = tie_mixture(tied, 1, spread, lead, random);
        Exact area = 0;
        for (int node = -1500; node < 400; ++node) {
          const double x = node * kStep;
          Exact height = std::exp(Exact{x - std::exp(x)});
          for (size_t item = 0; item < tied; ++item)
            height *= -std::expm1(-std::exp(x + mixture.utilities[item]) / 2);
          area += height * kStep;
        }
        EXPECT_NEAR(log_likelihood(panel, mixture), std::log(area), 1e-8)
            << tied << " items, spread " << spread << ", lead " << lead;
      }
    }
  }
}

}  // namespace
}  // namespace mmnl::test
