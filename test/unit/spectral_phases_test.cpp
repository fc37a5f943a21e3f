// Each phase against exact moments or a brute-force reference.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "moments/ranking_sums.h"
#include "spectral/item_moments.h"
#include "spectral/lanczos.h"
#include "spectral/matrix_alt_min.h"
#include "spectral/pair_moments.h"
#include "spectral/rank_centrality.h"
#include "spectral/tensor_ls.h"
#include "spectral/tensor_power.h"
#include "spectral/whitening.h"
#include "support/simulation.h"

namespace mmnl {
namespace {

constexpr SpectralEffort kExact{.steps = 500, .restarts = 10, .tolerance = 1e-6};

void expect_near(const Matrix& found, const Matrix& wanted, double tolerance) {
  ASSERT_EQ(found.rows, wanted.rows);
  ASSERT_EQ(found.columns, wanted.columns);
  for (size_t index = 0; index < found.values.size(); ++index) {
    ASSERT_NEAR(found.values[index], wanted.values[index], tolerance) << "entry " << index;
  }
}

Matrix expanded(const Spectrum& spectrum) {
  Matrix scaled = spectrum.vectors;
  scaled.scale_columns(spectrum.values);
  return product(scaled, transposed(spectrum.vectors));
}

void add_outer(Matrix& tensor, double weight, const double* x, const double* y, const double* z) {
  const size_t rank = tensor.columns;
  for (size_t index = 0; index < tensor.values.size(); ++index) {
    tensor.values[index] += weight * x[index / rank / rank] * y[index / rank % rank] * z[index % rank];
  }
}

// sum_k values_k vectors_k^(x3)
Matrix cubed(const Spectrum& spectrum) {
  const size_t rank = spectrum.vectors.rows;
  const Matrix rows = transposed(spectrum.vectors);
  Matrix tensor(rank * rank, rank);
  for (size_t k = 0; k < rows.rows; ++k) add_outer(tensor, spectrum.values[k], rows[k], rows[k], rows[k]);
  return tensor;
}

double win_chance(const Mixture& truth, size_t component, Item winner, Item loser) {
  return 1 / (1 + std::exp(truth.utility(loser, component) - truth.utility(winner, component)));
}

// Endless respondents who ranked all of these items: the exact moments, with the gaps that rankings leave.
struct Population {
  static constexpr Item kItems = 7;
  Random random{5};
  Mixture truth = test::random_mixture(kItems, 2, random);
  MomentSums sums;

  Population() {
    sums.grow(kItems);
    RankingSums rankings(sums);
    std::vector<Item> order(kItems);
    std::iota(order.begin(), order.end(), 0);
    do {
      rankings.add(order, 4e12 * chance_of(order));
    } while (std::next_permutation(order.begin(), order.end()));
    rankings.flush();
  }

  [[nodiscard]] double chance_of(const std::vector<Item>& order) const {
    double total = 0;
    for (size_t k = 0; k < truth.components(); ++k) {
      double chance = truth.shares[k];
      double rest = 0;
      for (const Item item : order) rest += std::exp(truth.utility(item, k));
      for (const Item item : order) {
        chance *= std::exp(truth.utility(item, k)) / rest;
        rest -= std::exp(truth.utility(item, k));
      }
      total += chance;
    }
    return total;
  }

  // The paper's P with the shares, in the moments' coordinates, which scale all pairs alike here.
  [[nodiscard]] Spectrum means(const PairMoments& moments) const {
    Spectrum result{Matrix(sums.pairs(), truth.components()), truth.shares};
    for (Item high = 0; high < kItems; ++high) {
      for (Item low = 0; low < high; ++low) {
        for (size_t k = 0; k < truth.components(); ++k) {
          result.vectors[pair_number(low, high)][k] = 2 * win_chance(truth, k, low, high) - 1;
        }
      }
    }
    const MomentCell cell = sums.cells(1)[0];
    result.vectors.scale(*moments.first()[0] * static_cast<double>(cell.shown) /
                         static_cast<double>(cell.product));
    return result;
  }
};

TEST(Lanczos, FindsTheHighestEigenvaluesPastLargerNegativeOnes) {
  Random random(1);
  Spectrum truth{orthonormal_basis(random_matrix(60, 60, random)), {}};
  for (int index = 0; index < 60; ++index) truth.values.push_back(5 - index);
  const Matrix square = expanded(truth);
  const Spectrum found =
      leading_eigenvectors([&](const Matrix& x) { return product(square, x); }, 60, 3, kExact, random);
  expect_near(expanded(found), expanded(truth.leading(3)), 1e-5);
}

TEST(MatrixAltMin, FillsTheGapsOfExactMomentsAndFindsTheirRank) {
  Population population;
  const PairMoments moments(population.sums);
  const Spectrum found = matrix_alt_min(moments, 3, kExact, population.random);
  EXPECT_EQ(found.values.size(), 2);
  expect_near(expanded(found), expanded(population.means(moments)), 1e-4);
}

TEST(TensorLs, RecoversTheWholeTensorFromTheSeenEntries) {
  const Population population;
  const PairMoments moments(population.sums);
  const Spectrum means = population.means(moments);
  const Matrix basis = orthonormal_basis(means.vectors);
  expect_near(tensor_ls(moments, basis, kExact), cubed({inner_product(basis, means.vectors), means.values}),
              1e-7);
}

TEST(TensorPower, SplitsAnOrthogonalTensor) {
  Random random(2);
  const Spectrum truth{orthonormal_basis(random_matrix(6, 6, random)), {1, 1, 1.5, 2, 3, 8}};
  Spectrum found = tensor_power(cubed(truth), kExact, random);
  expect_near(cubed(found), cubed(truth), 1e-8);
  std::sort(found.values.begin(), found.values.end());
  for (size_t k = 0; k < 6; ++k) EXPECT_NEAR(found.values[k], truth.values[k], 1e-8);
}

TEST(TensorPower, WithstandsNoise) {
  Random random(3);
  const Spectrum truth{orthonormal_basis(random_matrix(5, 5, random)), {2, 2, 2, 3, 3}};
  Matrix noisy = cubed(truth);
  noisy.add(0.05, symmetrised(random_matrix(25, 5, random)));
  expect_near(cubed(tensor_power(noisy, kExact, random)), cubed(truth), 0.05);
}

TEST(Whitening, MakesTheComponentsOrthonormalAndBringsThemBack) {
  Random random(4);
  const Spectrum means{random_matrix(9, 3, random), {0.5, 0.3, 0.2}};
  const Spectrum second = eigendecompose(expanded(means)).leading(3);
  const Whitening whitening(second);
  const Matrix projected = inner_product(second.vectors, means.vectors);

  Spectrum whitened{projected, {}};
  for (size_t k = 0; k < 3; ++k) {
    whitened.values.push_back(1 / std::sqrt(means.values[k]));
    for (size_t row = 0; row < 3; ++row)
      whitened.vectors[row][k] *= std::sqrt(means.values[k] / second.values[row]);
  }
  expect_near(whitening.whiten(cubed({projected, means.values})), cubed(whitened), 1e-10);

  Matrix shares(3, 1);
  shares.values = means.values;
  // Reconciling makes any tensor take the mean to a multiple of the identity, and leaves the true one alone.
  Matrix mean(3, 1);
  for (size_t k = 0; k < 3; ++k) mean.add(1 / whitened.values[k], whitened.vectors.slice(k, 1));
  const Matrix noisy =
      whitening.reconcile(symmetrised(random_matrix(9, 3, random)), product(means.vectors, shares));
  const Matrix image = product(noisy, mean);
  for (size_t index = 0; index < 9; ++index)
    EXPECT_NEAR(*image[index], index % 4 == 0 ? *image[0] : 0, 1e-10);
  expect_near(whitening.reconcile(cubed(whitened), product(means.vectors, shares)), cubed(whitened), 1e-10);

  const Components found = whitening.components(whitened, product(means.vectors, shares));
  expect_near(found.means, means.vectors, 1e-10);
  expect_near(product(found.means, inner_product(found.detectors, means.vectors)), means.vectors, 1e-10);
  for (size_t k = 0; k < 3; ++k) EXPECT_NEAR(found.shares[k], means.values[k], 1e-10);
}

// A row with the pairs that it decides, and their rate.
struct Broken {
  std::vector<Word> words;
  std::vector<std::array<double, 3>> pairs;  // winner, loser, part of a point
  double rate;
};

std::vector<Broken> every_form() {
  const auto header = Row::make_header;
  const auto three_quarters = std::bit_cast<std::array<Word, 2>>(0.75);
  return {
      {{header(Form::ranking, 2), 4, 1}, {{4, 1, 1}}, 1},
      {{header(Form::ranking, 3), 2, 0, 3}, {{2, 0, 1}, {2, 3, 1}, {0, 3, 1}}, 2.0 / 3},
      {{header(Form::choice, 3), 1, 2, 4}, {{1, 2, 1}, {1, 4, 1}}, 2.0 / 3},
      {{header(Form::top_k, 4), 3, 0, 1, 2, 2}, {{3, 0, 1}, {3, 1, 1}, {3, 2, 1}, {0, 1, 1}, {0, 2, 1}}, 0.5},
      {{header(Form::ballot, 2), 1, 3},
       {{1, 3, 1}, {1, 0, 1}, {1, 2, 1}, {1, 4, 1}, {3, 0, 1}, {3, 2, 1}, {3, 4, 1}},
       0.4},
      {{header(Form::match, 2), 0, 4, three_quarters[0], three_quarters[1]}, {{0, 4, 0.75}, {4, 0, 0.25}}, 1},
      {{header(Form::best_worst, 4), 4, 0, 1, 2},
       {{4, 0, 1}, {4, 1, 1}, {4, 2, 1}, {1, 0, 1}, {2, 0, 1}},
       0.5},
      {{header(Form::worst, 3), 3, 1, 2}, {{1, 3, 1}, {2, 3, 1}}, 2.0 / 3},
      {{header(Form::tiers, 3), 2, 4, 0, 2, 2, 1}, {{2, 0, 1}, {4, 0, 1}}, 2.0 / 3},
  };
}

// One person of weight 2, whose row i came 1 + i % 3 times.
Panel panel_of(const std::vector<Broken>& rows) {
  std::vector<Word> words(100);
  Word* end = words.data();
  for (size_t row = 0; row < rows.size(); ++row) {
    end = write_row(Row(rows[row].words.data()), static_cast<double>(1 + row % 3), end);
  }
  Panel panel;
  panel.items = 5;
  panel.named = 1;
  panel.add_person({words.data(), end}, 2);
  return panel;
}

TEST(RankCentrality, BalancesTheWalkOverEveryForm) {
  const std::vector<Broken> rows = every_form();
  const Panel panel = panel_of(rows);
  constexpr double kPrior = 0.1;
  const Mixture found =
      rank_centrality(pooled(panel), kPrior, {.steps = 500, .restarts = 0, .tolerance = 1e-12});
  std::vector<double> net;
  for (const double utility : found.utilities) net.push_back(2 * kPrior * (1 - std::exp(utility)));
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [winner, loser, part] : rows[row].pairs) {
      const double flow = 2 * static_cast<double>(1 + row % 3) * rows[row].rate * part *
                          std::exp(found.utilities[static_cast<size_t>(loser)]);
      net[static_cast<size_t>(winner)] += flow;
      net[static_cast<size_t>(loser)] -= flow;
    }
  }
  for (const double flow : net) EXPECT_NEAR(flow, 0, 1e-9);
}

TEST(RankCentrality, RecoversEachComponentFromItsExactRatesAlongAPath) {
  Random random(6);
  const Mixture truth = test::random_mixture(30, 11, random);
  Panel panel;
  panel.items = truth.items();
  Comparisons comparisons{&panel, Matrix(2 * (panel.items - 1), truth.components()), truth.shares};
  for (Item row = 0; row < comparisons.weights.rows; ++row) {
    const Item winner = row / 2 + row % 2;
    const Item loser = row / 2 + 1 - row % 2;
    panel.add_person(std::array{Row::kPairHeader, winner, loser}, 1);
    for (size_t k = 0; k < truth.components(); ++k)
      comparisons.weights[row][k] = win_chance(truth, k, winner, loser);
  }
  const Mixture found = rank_centrality(comparisons, 0, {.steps = 20'000, .restarts = 0, .tolerance = 1e-9});
  EXPECT_LT(test::distance(found, truth).utility_rmse, 1e-4);
}

TEST(ItemMoments, AverageTheProductsOfDistinctAnswers) {
  const std::vector<Broken> rows = every_form();
  const Panel panel = panel_of(rows);
  const ItemMoments moments(panel);
  // Every answer as often as it came, as wins less losses.
  Matrix answers(0, panel.items);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t copy = 0; copy <= row % 3; ++copy) {
      answers.values.resize(++answers.rows * panel.items);
      for (const auto& [winner, loser, part] : rows[row].pairs) {
        answers[answers.rows - 1][static_cast<size_t>(winner)] += rows[row].rate * part;
        answers[answers.rows - 1][static_cast<size_t>(loser)] -= rows[row].rate * part;
      }
    }
  }
  // Each item has a scale of its own, which the first moment tells.
  const auto count = static_cast<double>(answers.rows);
  std::vector<double> scales = inner_product(Matrix(answers.rows, 1, 1 / count), answers).values;
  for (size_t item = 0; item < panel.items; ++item) scales[item] = *moments.first()[item] / scales[item];
  answers.scale_columns(scales);

  for (const size_t rank : {1, 3, 10}) {
    Random random(rank);
    const Matrix basis = random_matrix(panel.items, rank, random);
    const Matrix projected = product(answers, basis);
    Matrix couples(answers.rows, answers.rows);
    Matrix third(rank * rank, rank);
    for (size_t a = 0; a < answers.rows; ++a) {
      for (size_t b = 0; b < answers.rows; ++b) {
        if (a == b) continue;
        couples[a][b] = 1 / count / (count - 1);
        for (size_t c = 0; c < answers.rows; ++c) {
          if (c != a && c != b)
            add_outer(third, couples[a][b] / (count - 2), projected[a], projected[b], projected[c]);
        }
      }
    }
    expect_near(moments.second(basis), inner_product(answers, product(couples, projected)), 1e-6);
    expect_near(moments.third(basis), third, 1e-6);
  }
}

}  // namespace
}  // namespace mmnl
