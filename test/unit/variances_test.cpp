#include <gtest/gtest.h>

#include <bit>
#include <numeric>

#include "base/matrix.h"
#include "fit/fit.h"
#include "inference/intervals.h"
#include "inference/sandwich.h"
#include "search/search.h"
#include "support/simulation.h"
#include "support/summaries.h"

namespace mmnl::test {
namespace {

constexpr double kVariancePrior = 0.3;

// Of utilities that count from their island's mean, and of shares.
struct Variances {
  std::vector<double> utilities;
  std::vector<double> shares;
  bool at_saddle = false;
};

using SandwichMethod = JointErrors (Sandwich::*)(const Functions&);

Variances variances_by(SandwichMethod method, const Evidence& evidence, const Mixture& mixture,
                       double prior = kVariancePrior, const std::optional<Hyperparameters>& learned = {}) {
  Sandwich sandwich(evidence, {}, mixture, Prior(prior, learned, evidence));
  const auto size = std::ssize(Parameters(mixture).values);
  const auto utilities = std::ssize(mixture.utilities);
  Functions each(utilities, size);
  for (Eigen::Index cell = 0; cell < utilities; ++cell) each.insert(cell, cell) = 1;
  const Eigen::VectorXd of_utilities =
      standard_errors((sandwich.*method)(each), [&](const JointError& error) {
        Eigen::MatrixXd all(utilities, utilities + error.shared.cols());
        all << Eigen::MatrixXd(error.own.asDiagonal()), error.shared;
        for (auto column : all.colwise()) evidence.islands.centre({column.data(), mixture.utilities.size()});
        return Eigen::VectorXd(all.rowwise().squaredNorm());
      }).cwiseAbs2();
  const Eigen::Map<const Eigen::VectorXd> shares(mixture.shares.data(), std::ssize(mixture.shares));
  Eigen::MatrixXd gradients = Eigen::MatrixXd::Zero(shares.size(), size);
  gradients.rightCols(shares.size()) = Eigen::MatrixXd(shares.asDiagonal()) - shares * shares.transpose();
  const SandwichMethod for_shares = method == &Sandwich::exact ? method : &Sandwich::solved;
  const Eigen::VectorXd of_shares =
      standard_errors((sandwich.*for_shares)(gradients.sparseView()), &JointError::variances).cwiseAbs2();
  return {{of_utilities.begin(), of_utilities.end()},
          {of_shares.begin(), of_shares.end()},
          sandwich.is_at_saddle()};
}

// A row of this form that agrees with a ranking of five items.
void append_row_of_form(Form form, std::vector<Item> ranked, double times, std::vector<Word>& rows) {
  std::vector<Word> extra;
  if (form == Form::top_k) extra = {2};
  if (form == Form::tiers) extra = {3, 2, 1, 2};
  if (form == Form::ballot || form == Form::match) ranked.resize(2);
  if (form == Form::match) extra = {0, static_cast<Word>(std::bit_cast<uint64_t>(0.9375) >> 32)};
  if (form == Form::best_worst) std::swap(ranked[1], ranked.back());
  if (form == Form::worst) std::swap(ranked[0], ranked.back());
  std::vector<Word> words{Row::make_header(form, ranked.size())};
  words.insert(words.end(), ranked.begin(), ranked.end());
  words.insert(words.end(), extra.begin(), extra.end());
  std::vector<Word> timed(words.size() + 2);
  rows.insert(rows.end(), timed.data(), write_row(Row(words.data()), times, timed.data()));
}

// Named people with survey weights and `times`, then counted anonymous rows.
Panel panel_of_forms(const Mixture& truth, const std::vector<Form>& forms, size_t persons, Random& random) {
  Panel panel;
  panel.items = truth.items();
  panel.named = persons * 3 / 4;
  std::vector<Item> deck(panel.items);
  std::iota(deck.begin(), deck.end(), 0);
  for (size_t person = 0; person < persons; ++person) {
    const bool named = person < panel.named;
    std::vector<Word> rows;
    for (size_t row = 0; row < (named ? 12 : 1); ++row) {
      const Form form = forms[draw_index(random, forms.size())];
      std::shuffle(deck.begin(), deck.end(), random);
      rank_items(truth, person % truth.components(),
                 std::span(deck).first(form == Form::ballot ? panel.items : 5), random);
      append_row_of_form(form, {deck.begin(), deck.begin() + 5}, row == 2 ? 1.25 : 1, rows);
    }
    panel.add_person(rows, named ? 0.5 + static_cast<double>(person / truth.components() % 2) : 3);
  }
  return panel;
}

// The definition, from second differences of the log-likelihood alone. Parameters are the utilities, then the
// log shares.
Variances variances_by_differences(const Panel& panel, const Mixture& mixture) {
  constexpr double kStep = 1e-3;
  const size_t utilities = mixture.utilities.size();
  const size_t components = mixture.components();
  const size_t size = utilities + components;
  const auto moved = [&](Mixture from, size_t parameter, double step) {
    if (parameter < utilities) from.utilities[parameter] += step;
    if (parameter >= utilities) from.shares[parameter - utilities] *= std::exp(step);
    from.normalise_shares();
    return from;
  };
  PanelLikelihood data(panel);
  Matrix curvature(size, size);
  Matrix scores(panel.persons(), size);
  for (size_t a = 0; a < size; ++a) {
    for (const double along : {-kStep, kStep}) {
      const Mixture once = moved(mixture, a, along);
      const Posteriors each = data.posteriors(once, Precision::full);
      for (size_t person = 0; person < panel.persons(); ++person) {
        const double weight = panel.weights[person];
        scores[person][a] +=
            (person < panel.named ? weight : std::sqrt(weight)) * each.log_likelihoods[person] / (2 * along);
      }
      for (size_t b = 0; b <= a; ++b) {
        for (const double across : {-kStep, kStep}) {
          curvature[a][b] -= log_likelihood(panel, moved(once, b, across)) / (4 * along * across);
        }
        curvature[b][a] = curvature[a][b];
      }
    }
  }
  Matrix scatter = inner_product(scores, scores);
  Matrix gradients(size, size);
  for (size_t a = 0; a < size; ++a) {
    for (size_t b = 0; b < size; ++b) {
      const double same = a == b ? 1 : 0;
      if (a < utilities && b < utilities) {
        curvature[a][b] += same * kVariancePrior;
        scatter[a][b] += same * kVariancePrior;
        if (a % components == b % components) gradients[b][a] = same - 1 / static_cast<double>(panel.items);
      } else if (a >= utilities && b >= utilities) {
        curvature[a][b] += 1;  // the sum of the log shares is otherwise free
        gradients[b][a] = mixture.shares[a - utilities] * (same - mixture.shares[b - utilities]);
      }
    }
  }
  const Spectrum spectrum = eigendecompose(curvature);
  Matrix solved = inner_product(spectrum.vectors, gradients);
  std::vector<double> inverses;
  for (const double value : spectrum.values) inverses.push_back(1 / value);
  solved.scale_rows(inverses);
  solved = product(spectrum.vectors, solved);
  const Matrix own = inner_product(gradients, solved);
  const Matrix sandwich = inner_product(solved, product(scatter, solved));
  Variances variances;
  for (size_t a = 0; a < size; ++a) {
    (a < utilities ? variances.utilities : variances.shares).push_back(std::max(own[a][a], sandwich[a][a]));
  }
  return variances;
}

void expect_variances_near(const std::vector<double>& found, const std::vector<double>& wanted,
                           double relative) {
  ASSERT_EQ(found.size(), wanted.size());
  for (size_t cell = 0; cell < found.size(); ++cell) {
    EXPECT_NEAR(found[cell], wanted[cell], relative * wanted[cell] + 1e-15) << "at " << cell;
  }
}

Mixture optimum_near(const Evidence& evidence, const Mixture& truth) {
  return maximise_likelihood(
             evidence, {truth.components(), kVariancePrior, 0, {{truth, "truth"}}, kThoroughEffort, true})
      .mixture;
}

const std::vector<Form> kEveryForm{Form::ranking, Form::choice,     Form::top_k, Form::ballot,
                                   Form::match,   Form::best_worst, Form::worst, Form::tiers};

TEST(Variances, ExactAndSolvedOnesMatchSecondDifferencesInEveryRowForm) {
  Random random(1);
  for (const Form form : kEveryForm) {
    for (const size_t components : {1, 2}) {
      SCOPED_TRACE(testing::Message() << "form " << static_cast<int>(form) << ", components " << components);
      const Mixture truth = random_mixture(6, components, random, 1.5);
      const Panel panel = panel_of_forms(truth, {form}, 80, random);
      const Evidence evidence(panel);
      const Mixture fitted = optimum_near(evidence, truth);
      const Variances wanted = variances_by_differences(panel, fitted);
      for (const SandwichMethod method : {&Sandwich::exact, &Sandwich::solved}) {
        const Variances found = variances_by(method, evidence, fitted);
        const double relative = method == &Sandwich::exact ? 2e-3 : 2e-2;
        expect_variances_near(found.utilities, wanted.utilities, relative);
        expect_variances_near(found.shares, wanted.shares, relative);
        EXPECT_FALSE(found.at_saddle);
      }
    }
  }
}

TEST(Variances, ExactOnesMatchWithMoreComponentsThanLanes) {
  Random random(2);
  const Mixture truth = random_mixture(6, 5, random, 2);
  const Panel panel = panel_of_forms(truth, {Form::ranking, Form::ballot}, 100, random);
  const Evidence evidence(panel);
  const Mixture fitted = optimum_near(evidence, truth);
  expect_variances_near(variances_by(&Sandwich::exact, evidence, fitted).utilities,
                        variances_by_differences(panel, fitted).utilities, 5e-3);
}

// The root mean square of the standard errors' relative differences.
double error_gap(const std::vector<double>& found, const std::vector<double>& wanted) {
  double squares = 0;
  for (size_t cell = 0; cell < found.size(); ++cell)
    squares += std::pow(std::sqrt(found[cell] / wanted[cell]) - 1, 2);
  return std::sqrt(squares / static_cast<double>(found.size()));
}

TEST(Variances, SampledOnesAreCloseToExactOnesInEveryRowForm) {
  Random random(3);
  for (const Form form : kEveryForm) {
    SCOPED_TRACE(testing::Message() << "form " << static_cast<int>(form));
    const Mixture truth = random_mixture(12, 2, random);
    const Panel panel = panel_of_forms(truth, {form, Form::ranking}, 160, random);
    const Evidence evidence(panel);
    const Mixture fitted = optimum_near(evidence, truth);
    const Variances exact = variances_by(&Sandwich::exact, evidence, fitted, kVariancePrior);
    const Variances sampled = variances_by(&Sandwich::sampled, evidence, fitted, kVariancePrior);
    EXPECT_LT(error_gap(sampled.utilities, exact.utilities), 0.1);
    EXPECT_LT(error_gap(sampled.shares, exact.shares), 0.08);
    EXPECT_FALSE(sampled.at_saddle);
  }
}

// Along a chain nearly all of an item's error comes from its neighbours', which a diagonal alone would miss.
TEST(Variances, SampledOnesFollowAChainAndItsIslands) {
  Panel panel;
  panel.items = 60;
  for (Item item = 0; item + 1 < panel.items; ++item) {
    if (item == 39 || item == 57) continue;
    panel.add_person({{Row::kPairHeader, item, item + 1}}, 100);
    panel.add_person({{Row::kPairHeader, item + 1, item}}, 100);
  }
  const Evidence evidence(panel);
  const Mixture even(panel.items, 1);
  const Variances exact = variances_by(&Sandwich::exact, evidence, even, 1e-12);
  // Each link has the variance 4 / 200. The last island is one link, and an end of the first is (39 - j) / 40
  // of link j away from its mean.
  EXPECT_NEAR(exact.utilities[59], 0.02 / 4, 1e-9);
  EXPECT_NEAR(exact.utilities[0], 0.02 * 39 * 79 / (6 * 40), 1e-7);
  EXPECT_LT(error_gap(variances_by(&Sandwich::sampled, evidence, even, 1e-12).utilities, exact.utilities),
            0.1);
}

// The prior ties an item's components to each other and to its neighbours, and leaves the ladder's trend
// soft.
TEST(Variances, SampledOnesAreCloseToExactOnesUnderALearnedPrior) {
  Random random(6);
  const Mixture truth = random_mixture(150, 2, random, 1.5);
  Panel panel;
  panel.items = truth.items();
  for (panel.named = 0; panel.named < 1500; ++panel.named) {
    const size_t window = draw_index(random, panel.items - 9);
    std::vector<Word> rows;
    for (int row = 0; row < 6; ++row) {
      std::vector<Item> ranked(10);
      std::iota(ranked.begin(), ranked.end(), window);
      std::shuffle(ranked.begin(), ranked.end(), random);
      ranked.resize(5);
      rank_items(truth, panel.named % 2, ranked, random);
      append_row_of_form(Form::ranking, ranked, 1, rows);
    }
    panel.add_person(rows, 1);
  }
  const Evidence evidence(panel);
  const Mixture fitted = optimum_near(evidence, truth);
  const Hyperparameters learned{
      .precision = 0.5, .deviation_precision = 2, .neighbours = 1, .popularity = 0.3};
  const Variances exact = variances_by(&Sandwich::exact, evidence, fitted, 0, learned);
  const Variances sampled = variances_by(&Sandwich::sampled, evidence, fitted, 0, learned);
  EXPECT_LT(error_gap(sampled.utilities, exact.utilities), 0.1);
  EXPECT_LT(error_gap(sampled.shares, exact.shares), 0.02);
}

// The errors of the differences between item 0 and each other one.
Eigen::VectorXd errors_from_first(Sandwich& sandwich, const Mixture& mixture, bool by_size) {
  const auto components = static_cast<Eigen::Index>(mixture.components());
  const auto count = std::ssize(mixture.utilities);
  Functions each(count, std::ssize(Parameters(mixture).values));
  for (Eigen::Index cell = 0; cell < count; ++cell) each.insert(cell, cell) = 1;
  return standard_errors(
      by_size ? sandwich.errors_of(each) : sandwich.sampled(each),
      [&](const JointError& error) -> Eigen::VectorXd {
        const Eigen::VectorXd own = error.own.cwiseAbs2();
        return (error.shared - error.shared.topRows(components).replicate(count / components, 1))
                   .rowwise()
                   .squaredNorm() +
               own + own.head(components).replicate(count / components, 1);
      });
}

// Two leagues of five, in which every pair has 20,000 people who each give one side 3 wins, and so count as
// one game. One pair joins the leagues. Variances add as resistances do, and a game's is 4.
TEST(Variances, ASampleOfManyPeopleKeepsTheirClustersAndTheFewGamesBetweenLeagues) {
  for (const size_t bridges : {60, 40'000}) {
    Panel panel;
    panel.items = 10;
    const auto add_people = [&](Item a, Item b, size_t people) {
      for (size_t person = 0; person < people; ++person, ++panel.named, std::swap(a, b))
        panel.add_person({{Row::kPairHeader, a, b, Row::kPairHeader, a, b, Row::kPairHeader, a, b}}, 1);
    };
    for (Item a = 0; a < 10; ++a) {
      for (Item b = a + 1; b < (a < 5 ? 5 : 10); ++b) add_people(a, b, 20'000);
    }
    add_people(0, 5, bridges);
    const Evidence evidence(panel);
    const Mixture even(10, 1);
    Sandwich sandwich(evidence, {}, even, Prior(1e-9, evidence.islands));
    EXPECT_EQ(sandwich.is_from_sample(), bridges > 60);
    const Eigen::VectorXd errors = errors_from_first(sandwich, even, true);
    EXPECT_NEAR(errors[1] / std::sqrt(0.4 * 4 / 20'000), 1, 0.02);
    EXPECT_NEAR(errors[5] / std::sqrt(4 / static_cast<double>(bridges)), 1, 0.02);
  }
}

// Twins leave their shares unknown, which a sample's noise would hide.
TEST(Variances, NoSampleServesWhereComponentsAreTwins) {
  Random random(7);
  const Mixture one = random_mixture(20, 1, random);
  const Panel panel = simulate_panel(one, {100'000, 4, 2}, random);
  const Evidence evidence(panel);
  const Prior prior(kVariancePrior, evidence.islands);
  EXPECT_TRUE(Sandwich(evidence, {}, one, prior).is_from_sample());
  EXPECT_FALSE(Sandwich(evidence, {}, one.select({0, 0}), prior).is_from_sample());
}

// Links of variance 4 / 2 lie in a ring, so two items have two arcs in parallel between them.
TEST(Variances, SampledOnesFollowALongRing) {
  Panel panel;
  panel.items = 3000;
  for (Item item = 0; item < panel.items; ++item) {
    const auto next = static_cast<Item>((item + 1) % panel.items);
    panel.add_person({{Row::kPairHeader, item, next}}, 1);
    panel.add_person({{Row::kPairHeader, next, item}}, 1);
  }
  const Evidence evidence(panel);
  const Mixture even(panel.items, 1);
  Sandwich sandwich(evidence, {}, even, Prior(1e-12, evidence.islands));
  const Eigen::VectorXd errors = errors_from_first(sandwich, even, false);
  for (const int apart : {30, 300, 1500, 2900})
    EXPECT_NEAR(errors[apart] / std::sqrt(2.0 * apart * (3000 - apart) / 3000), 1, 0.2) << apart;
}

TEST(Variances, AFitOverALongTailIsNoSaddle) {
  Random random(5);
  Design design{5000, 10, 8, Form::choice};
  for (int item = 1; item <= 2000; ++item) design.exposure.push_back(1.0 / item);
  const Panel panel = simulate_panel(random_mixture(2000, 3, random), design, random);
  const Summary summary = numbered_summary(panel);
  FitOptions options;
  options.components = 3;
  EXPECT_TRUE(find_intervals(fit_model(summary, options).model, summary, 0.95).remarks.empty());
}

TEST(Variances, TwinComponentsOnMixedDataAreASaddle) {
  Random random(4);
  const Panel panel = simulate_panel(random_mixture(8, 2, random), {300, 10, 2}, random);
  const Evidence evidence(panel);
  const Mixture twins = optimum_near(evidence, Mixture(8, 1)).select({0, 0});
  for (const SandwichMethod method : {&Sandwich::exact, &Sandwich::sampled}) {
    const Variances rough = variances_by(method, evidence, twins);
    EXPECT_TRUE(rough.at_saddle);
    for (const double variance : rough.utilities) EXPECT_TRUE(variance > 0 && std::isfinite(variance));
  }
}

}  // namespace
}  // namespace mmnl::test
