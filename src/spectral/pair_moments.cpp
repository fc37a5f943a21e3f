#include "spectral/pair_moments.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "spectral/rank_centrality.h"
#include "spectral/tensor_ls.h"

namespace mmnl {
namespace {

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Calls visit(k, l, cell) for the entries of M2 on both sides of the diagonal.
template <class Visit>
void for_each_couple(const MomentSums& sums, const Visit& visit) {
  const MomentCell* cell = sums.cells(2).data();
  for (size_t high = 0; high < sums.pairs(); ++high) {
    for (size_t low = 0; low < high; ++low, ++cell) {
      visit(low, high, *cell);
      visit(high, low, *cell);
    }
  }
}

}  // namespace

PairMoments::PairMoments(const MomentSums& sums, double one)
    : sums_(sums),
      one_(one),
      coupled_(sums.pairs()),
      second_(sums.pairs(), sums.pairs()),
      coverage_(second_) {
  const auto pairs = static_cast<double>(sums.pairs());
  for_each_couple(
      sums, [&](size_t k, size_t /*l*/, MomentCell cell) { coupled_[k] += static_cast<double>(cell.shown); });
  const double mean = std::max(sum_of(coupled_), 1.0) / pairs;
  for (const double coupled : coupled_) unscales_.push_back(1 / std::sqrt(coupled / mean + 0.01));
  second_shown_ = mean / pairs;
  for_each_couple(sums, [&](size_t k, size_t l, MomentCell cell) {
    const double unscale = unscales_[k] * unscales_[l];
    second_[k][l] = static_cast<double>(cell.product) * unscale / second_shown_;
    coverage_[k][l] = static_cast<double>(cell.shown) * unscale * unscale / second_shown_;
  });
  for (const MomentCell cell : sums.cells(3)) third_shown_ += static_cast<double>(cell.shown);
  third_shown_ *= 6 / (pairs * pairs * pairs);

  outcomes_.items = sums.items();
  for (Item high = 0; high < sums.items(); ++high) {
    for (Item low = 0; low < high; ++low)
      outcomes_.add_person(std::array{Row::kPairHeader, low, high, Row::kPairHeader, high, low}, 1);
  }
}

size_t PairMoments::highest_rank() const {
  const auto is_seen = [](double amount) { return amount > 0; };
  const size_t entries = std::count_if(coverage_.values.begin(), coverage_.values.end(), is_seen) / 2;
  const size_t pairs = std::count_if(coupled_.begin(), coupled_.end(), is_seen);
  size_t rank = 0;
  while (rank < pairs && 3 * ((rank + 1) * pairs - choose(rank + 1, 2)) <= 2 * entries) ++rank;
  return rank;
}

Matrix PairMoments::first() const {
  Matrix means(dimension(), 1);
  for (size_t k = 0; k < dimension(); ++k) {
    const MomentCell cell = sums_.cells(1)[k];
    if (cell.shown > 0)
      *means[k] = static_cast<double>(cell.product) / static_cast<double>(cell.shown) / unscales_[k];
  }
  return means;
}

Matrix PairMoments::second(const Matrix& basis) const { return product(second_, basis); }

Matrix PairMoments::covered_second(const Matrix& left, const Matrix& right, const Matrix& basis) const {
  Matrix entries = product(left, transposed(right));
  for (size_t index = 0; index < entries.values.size(); ++index)
    entries.values[index] *= coverage_.values[index];
  return product(entries, basis);
}

Matrix PairMoments::third(const Matrix& basis) const { return project_third(basis, nullptr); }

Matrix PairMoments::covered_third(const Matrix& core, const Matrix& basis) const {
  return project_third(basis, &core);
}

// Projects the cells' products, or else their counts times the entries of `core`, one slab of M3 at a time.
Matrix PairMoments::project_third(Matrix basis, const Matrix* core) const {
  basis.scale_rows(unscales_);
  const size_t rank = basis.columns;
  const Matrix across = transposed(basis);
  Matrix slabs(dimension(), rank * rank);
  const Matrix core_slabs = core != nullptr ? product(basis, transposed(*core)) : Matrix();
  const MomentCell* cell = sums_.cells(3).data();
  for (size_t c = 2; c < dimension(); ++c) {
    const Matrix before = across.slice(0, c);
    const Matrix rows = transposed(before);
    Matrix slab(c, c, 1);
    if (core != nullptr) {
      Matrix core_slab(rank, rank);
      std::copy_n(core_slabs[c], rank * rank, core_slab.values.begin());
      slab = product(product(rows, core_slab), before);
    }
    for (size_t b = 0; b < c; ++b) {
      for (size_t a = 0; a < b; ++a, ++cell)
        slab[b][a] *= static_cast<double>(core != nullptr ? cell->shown : cell->product);
      std::fill(slab[b] + b, slab[b] + c, 0);
    }
    const Matrix projected = product(before, product(slab, rows));
    std::copy(projected.values.begin(), projected.values.end(), slabs[c]);
  }
  Matrix tensor = symmetrised(inner_product(slabs, basis));
  tensor.scale(6 / third_shown_);
  return tensor;
}

// The answers in a ranking of m items vary together, along some directions (m + 1) / 3 times as much as
// alone. Among few items, the gaps hide most of that.
double PairMoments::ranking_dependence() const {
  double extra = 0;
  for (size_t length = 4; length <= kMaxMomentItems; ++length) {
    const auto couples = static_cast<double>(choose(length, 2) * choose(length - 2, 2));
    extra += static_cast<double>(sums_.rankings_of(length)) * couples * static_cast<double>(length - 2) / 3;
  }
  return 1 + extra / sum_of(coupled_) * std::max(1 - 6 / static_cast<double>(items()), 0.0);
}

// As for ItemMoments: 2 |E u|, the size of one respondent's term, and two standard errors of u' E u.
double PairMoments::noise(const Spectrum& spectrum) const {
  const size_t last = spectrum.values.size() - 1;
  // The other directions take up an answer's mean only as far as everybody gives that answer. Where few do,
  // the mean too falls on scattered entries.
  std::vector<double> variances(dimension());
  for (size_t k = 0; k < dimension(); ++k) {
    double mean_square = 0;
    for (size_t a = 0; a < last; ++a)
      mean_square += spectrum.values[a] * std::pow(spectrum.vectors[k][a] * unscales_[k], 2);
    const double answered = static_cast<double>(sums_.cells(1)[k].shown) / static_cast<double>(sums_.total());
    variances[k] = std::clamp(1 - answered * mean_square, 0.1, 1.0);
  }
  double image_variance = 0;
  double value_variance = 0;
  for_each_couple(sums_, [&](size_t k, size_t l, MomentCell /*cell*/) {
    const double left = std::pow(spectrum.vectors[k][last], 2);
    const double right = std::pow(spectrum.vectors[l][last], 2);
    const double variance = coverage_[k][l] * variances[k] * variances[l] * one_ / second_shown_;
    image_variance += variance * left;
    value_variance += 2 * variance * left * right;
  });
  // The answers beside a couple, on average: triples over couples.
  const auto pairs = static_cast<double>(dimension());
  const double beside = pairs * third_shown_ / second_shown_;
  const double term = (beside + 2) * sum_of(variances) / pairs * one_ / second_shown_;
  constexpr double kMargin = 1.2;  // the variances are only estimates, and uneven
  const double spread = std::sqrt(image_variance) + std::sqrt(value_variance);
  return kMargin * (2 * std::sqrt(ranking_dependence()) * spread + term);
}

Comparisons PairMoments::comparisons(const Components& components) const {
  const std::vector<double>& shares = components.shares;
  double answers = 0;
  for (const MomentCell cell : sums_.cells(1)) answers += static_cast<double>(cell.shown) / one_;
  const double answers_per_couple = answers / sum_of(coupled_) / sum_of(shares);
  const Matrix lengths = inner_product(components.detectors, components.detectors);
  Matrix weights(2 * dimension(), shares.size());
  for (size_t a = 0; a < shares.size(); ++a) {
    // A component's means are M2 times its detector, over its share, which tells their noise.
    const double variance = lengths[a][a] / (shares[a] * shares[a]) * one_ / second_shown_;
    for (size_t k = 0; k < dimension(); ++k) {
      const double shown = shares[a] * coupled_[k] * answers_per_couple;
      const double mean = components.means[k][a] * unscales_[k];
      weights[2 * k][a] = shown * positive_part(1 + mean, variance) / 2;
      weights[2 * k + 1][a] = shown * positive_part(1 - mean, variance) / 2;
    }
  }
  return {&outcomes_, std::move(weights), shares};
}

}  // namespace mmnl
