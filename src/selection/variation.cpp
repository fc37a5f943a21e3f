#include "selection/variation.h"

#include <Eigen/Dense>
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "base/host.h"
#include "base/limits.h"
#include "base/random.h"
#include "kernel/panel_likelihood.h"
#include "selection/folds.h"

namespace mmnl {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Table = Eigen::Map<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

// Tastes that stand for the normal spreads of all the groups together, and for that of one at least.
constexpr Index kTastes = 192;
constexpr Index kCloud = 32;

// Columns in opposite pairs, with exactly the mean and covariance of a standard normal.
MatrixXd standard_tastes(Index dimensions, Index count) {
  Random random = random_stream(0, 0);
  std::normal_distribution<double> normal;
  MatrixXd half = MatrixXd::NullaryExpr(dimensions, count / 2, [&] { return normal(random); });
  // The first direction is the widest, and the others hardly matter beside its shape.
  for (Index column = 0; column < half.cols(); ++column) {
    const double level = (static_cast<double>(column) + 0.5) / static_cast<double>(half.cols());
    half(0, column) = std::sqrt(-std::numbers::pi / 2 * std::log(1 - level * level));  // Polya's quantile
  }
  half = (half * half.transpose() / static_cast<double>(half.cols())).llt().matrixL().solve(half).eval();
  MatrixXd tastes(dimensions, count);
  tastes << half, -half;
  return tastes;
}

// Groups of a mixture's components. A taste is a column of weights on those components.
class Grouping {
 public:
  Grouping(const Panel& panel, Parameters mixture) : data_(panel), mixture_(std::move(mixture)) {
    const auto size = static_cast<Index>(mixture_.components());
    const std::vector<double> shares = mixture_.shares();
    shares_ = VectorXd::Map(shares.data(), size).cwiseMax(1e-30);
    members_ = shares_.asDiagonal();
    // Distances are in a typical person's standard errors, whatever each component's origin.
    Statistics statistics;
    data_.evaluate(mixture_, Order::diagonal, Precision::single, statistics);
    const VectorXd weights = Table(statistics.diagonal.data(), rows(), size).rowwise().sum();
    const auto items = static_cast<Index>(mixture_.layout.items);
    MatrixXd values = Table(mixture_.values.data(), rows(), size);
    values.topRows(items).rowwise() -=
        (weights.head(items).transpose() * values.topRows(items) / weights.head(items).sum()).eval();
    metric_ = values.transpose() * weights.asDiagonal() * values;
  }

  [[nodiscard]] size_t size() const { return members_.cols(); }

  void merge_nearest() {
    const MatrixXd products = means().transpose() * metric_ * means();
    std::tuple<double, Index, Index> nearest{HUGE_VAL, 0, 1};
    for (Index b = 1; b < products.cols(); ++b) {
      for (Index a = 0; a < b; ++a)
        nearest = std::min(nearest, {products(a, a) + products(b, b) - 2 * products(a, b), a, b});
    }
    const auto [distance, kept, merged] = nearest;
    members_.col(kept) += members_.col(merged);
    members_.col(merged).swap(members_.rightCols<1>());
    members_.conservativeResize(Eigen::NoChange, members_.cols() - 1);
  }

  // Each person's.
  ArrayXd log_likelihoods() {
    if (size() == mixture_.components()) return log_likelihoods_under(mixture_);
    const MatrixXd offsets = spread();
    const MatrixXd centres = means();
    ArrayXd total;
    Parameters cloud({mixture_.layout.items, mixture_.layout.features, 0, kCloud});
    for (Index group = 0; group < centres.cols(); ++group) {
      const double share = members_.col(group).sum() * kCloud / static_cast<double>(offsets.cols());
      for (Index first = 0; first < offsets.cols(); first += kCloud) {
        const MatrixXd tastes = offsets.middleCols(first, kCloud).colwise() + centres.col(group);
        Table(cloud.values.data(), rows(), kCloud) =
            (Table(mixture_.values.data(), rows(), centres.rows()) * tastes)
                .cwiseMin(kMaxUtility)
                .cwiseMax(-kMaxUtility);
        const ArrayXd own = log_likelihoods_under(cloud) + std::log(share);
        total = total.size() == 0 ? own : ArrayXd(total.max(own) + (-(total - own).abs()).exp().log1p());
      }
    }
    return total;
  }

 private:
  [[nodiscard]] Index rows() const {
    return static_cast<Index>(mixture_.layout.items + mixture_.layout.features);
  }
  [[nodiscard]] MatrixXd means() const {
    return members_ * members_.colwise().sum().cwiseInverse().asDiagonal();
  }

  // Tastes around 0 with the covariance that the components have within their groups, widest direction first.
  [[nodiscard]] MatrixXd spread() const {
    const MatrixXd deviations = (MatrixXd::Identity(shares_.size(), shares_.size()) -
                                 means() * (members_.array() > 0).cast<double>().matrix().transpose()) *
                                shares_.cwiseSqrt().asDiagonal();
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(deviations.transpose() * metric_ * deviations);
    const Index clouds = std::clamp<Index>(
        std::min(shares_.size() - members_.cols(), kTastes / kCloud / members_.cols()), 1, kTastes);
    const Index dimensions = std::min(shares_.size() - members_.cols(), kCloud / 2 - 4);
    return deviations * solver.eigenvectors().rightCols(dimensions).rowwise().reverse() *
           standard_tastes(dimensions, clouds * kCloud);
  }

  ArrayXd log_likelihoods_under(const Parameters& parameters) {
    const Buffer<double> own = data_.posteriors(parameters, Precision::single).log_likelihoods;
    return ArrayXd::Map(own.data(), std::ssize(own));
  }

  PanelLikelihood data_;
  Parameters mixture_;
  VectorXd shares_;
  MatrixXd members_;  // the share that each component gives each group
  MatrixXd metric_;
};

// The standard error of a sum over people (Vuong 1989).
double error_of_sum(const ArrayXd& weights, const ArrayXd& values) {
  return std::sqrt((weights * (values - (weights * values).sum() / weights.sum()).square()).sum());
}

}  // namespace

size_t groups_among(const Panel& panel, const Parameters& mixture, const Refit& refit) {
  if (mixture.components() == 1) return 1;
  Random random = random_stream(0, 1);
  const std::vector<Fold> halves = deal_folds(panel, 2, random);
  const Panel& first = halves[0].training;
  const Panel& second = halves[1].training;
  if (first.persons() == 0 || second.persons() == 0) return mixture.components();
  Grouping of_first(first, refit(Evidence(second), mixture));
  Grouping of_second(second, refit(Evidence(first), mixture));
  ArrayXd weights(first.persons() + second.persons());
  weights << ArrayXd::Map(first.weights.data(), std::ssize(first.weights)),
      ArrayXd::Map(second.weights.data(), std::ssize(second.weights));

  std::map<size_t, ArrayXd> held_out;  // each person's log-likelihood, by the number of groups
  size_t best = mixture.components();
  const auto is_behind = [&](size_t groups, double errors) {
    const ArrayXd loss = held_out[best] - held_out[groups];
    return (weights * loss).sum() > errors * error_of_sum(weights, loss);
  };
  for (bool is_hopeless = false;; of_first.merge_nearest(), of_second.merge_nearest()) {
    const size_t groups = of_first.size();
    if (is_hopeless && groups > 1) continue;
    held_out[groups].resize(weights.size());
    held_out[groups] << of_first.log_likelihoods(), of_second.log_likelihoods();
    if (!is_behind(groups, 0)) best = groups;
    is_hopeless = is_behind(groups, 6);
    if (groups == 1) break;
  }
  // The best of n rivals leads by about sqrt(2 log n) standard errors through luck alone.
  const double luck = std::max(1.0, std::sqrt(2 * std::log(static_cast<double>(mixture.components() - 1))));
  if (!is_behind(1, luck)) return 1;
  // Every component came out again, so a near tie goes to them all.
  return is_behind(mixture.components(), luck) ? best : mixture.components();
}

}  // namespace mmnl
