// Draws x from N(0, A^-1) with nothing but products A v, each of which is one pass of the likelihood. Most of
// a utility's variance is its own, 1 / A_ii, and known exactly. The draws measure only the rest, which it
// inherits from the items it was compared with, so a few are enough. The ratio M_ii / A_ii then stands in for
// the sandwich.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/host.h"
#include "base/random.h"
#include "inference/diagonals.h"
#include "inference/lanczos.h"
#include "inference/variances.h"
#include "kernel/panel_likelihood.h"
#include "search/spare.h"

namespace mmnl {
namespace {

// A over the utilities and then the log shares, scaled to a diagonal of 1. Shifting all of a group, which is
// one component's utilities on one island or else the log shares, changes nothing; those directions are left
// out.
class ScaledCurvature {
 public:
  ScaledCurvature(const Evidence& evidence, const Mixture& mixture, double prior)
      : panel_(evidence.panel),
        islands_(evidence.islands),
        data_(panel_),
        mixture_(mixture),
        moved_(mixture),
        prior_(prior) {
    const size_t components = mixture.components();
    for (const uint32_t island : evidence.islands.of_item) {
      for (size_t k = 0; k < components; ++k)
        groups_.push_back(static_cast<uint32_t>(island * components + k));
    }
    groups_.insert(groups_.end(), components, static_cast<uint32_t>(evidence.islands.count * components));
    group_sizes_.resize(groups_.back() + size_t{1});
    for (const uint32_t group : groups_) ++group_sizes_[group];
    gradient_at(mixture, gradient_);
    take_diagonals(gather_diagonals(evidence.panel, mixture));
  }

  [[nodiscard]] size_t size() const { return groups_.size(); }
  // 1 / sqrt(A_ii), and 0 for a parameter that is alone in its group.
  [[nodiscard]] double scale(size_t cell) const { return scales_[cell]; }
  [[nodiscard]] double design_effect(size_t cell) const { return design_effects_[cell]; }
  // What centring leaves of a parameter.
  [[nodiscard]] double kept(size_t cell) const { return 1 - 1 / group_sizes_[groups_[cell]]; }

  // Whether the mixture lies within a tenth of a standard error of a top, with no component to spare.
  bool is_settled() {
    const std::vector<double>& utilities = mixture_.utilities;
    double squares = 0;
    for (size_t cell = 0; cell < utilities.size(); ++cell)
      squares += std::pow(scales_[cell] * (gradient_[cell] - prior_ * utilities[cell]), 2);
    if (squares > 0.01 * static_cast<double>(utilities.size())) return false;
    Objective objective(data_, Prior(prior_, islands_));
    Point point{mixture_};
    objective.evaluate(point, Order::diagonal, Precision::single);
    return !has_spare_component(objective, point.parameters);
  }

  Lanczos powers_on(std::vector<double> vector) {
    leave_out_shifts(vector);
    return {[&](const auto& from, auto& to) { multiply(from, to); }, std::move(vector), tolerance_};
  }

  // x' M x, for x in scaled parameters. A person's score along x is how fast their log-likelihood rises.
  double scatter_along(const std::vector<double>& vector) {
    const double step = move_along(vector);
    const Buffer<double> before = data_.posteriors(mixture_, Precision::full).log_likelihoods;
    const Buffer<double> after = data_.posteriors(moved_, Precision::full).log_likelihoods;
    double sum = 0;
    for (size_t person = 0; person < before.size(); ++person) {
      sum += panel_.variance_weight(person) * std::pow((after[person] - before[person]) / step, 2);
    }
    for (size_t cell = 0; cell < mixture_.utilities.size(); ++cell)
      sum += prior_ * direction_[cell] * direction_[cell];
    return sum;
  }

  // From scaled parameters to centred ones.
  void unscale(std::vector<double>& vector) const {
    std::vector<double> sums(group_sizes_.size());
    for (size_t cell = 0; cell < size(); ++cell) sums[groups_[cell]] += vector[cell] *= scales_[cell];
    for (size_t group = 0; group < sums.size(); ++group) sums[group] /= group_sizes_[group];
    for (size_t cell = 0; cell < size(); ++cell) vector[cell] -= sums[groups_[cell]];
  }

  // Counts centred utilities from their group's mean by these weights of the items instead.
  void recentre(const std::vector<double>& weights, std::vector<double>& vector) const {
    const size_t utilities = mixture_.utilities.size();
    std::vector<double> means(group_sizes_.size());
    for (size_t cell = 0; cell < utilities; ++cell)
      means[groups_[cell]] += weights[cell / mixture_.components()] * vector[cell];
    for (size_t cell = 0; cell < utilities; ++cell) vector[cell] -= means[groups_[cell]];
  }

 private:
  void take_diagonals(const Diagonals& diagonals) {
    const size_t utilities = mixture_.utilities.size();
    scales_.resize(size());
    shifts_.resize(size());
    design_effects_.resize(utilities);
    std::vector<double> totals(group_sizes_.size());
    for (size_t cell = 0; cell < size(); ++cell) {
      poll_at(cell);
      const double prior = cell < utilities ? prior_ * kept(cell) : 0;
      const double own = std::abs(diagonals.curvature[cell]) + prior;
      if (kept(cell) == 0 || own == 0) continue;
      scales_[cell] = 1 / std::sqrt(own);
      if (cell < utilities) design_effects_[cell] = std::max(1.0, (diagonals.scatter[cell] + prior) / own);
      totals[groups_[cell]] += shifts_[cell] = own;
    }
    for (size_t cell = 0; cell < size(); ++cell) {
      if (shifts_[cell] > 0) shifts_[cell] = std::sqrt(shifts_[cell] / totals[groups_[cell]]);
    }
    // An unresolved direction must be too stiff to matter, which the prior bounds, or too faint to exist:
    // each holds about 1 / size of a random vector.
    const double total = std::accumulate(totals.begin(), totals.end() - 1, 0.0);
    tolerance_ = std::clamp(0.05 * prior_ * static_cast<double>(size()) / total,
                            0.001 / static_cast<double>(size()), 0.001);
  }

  void leave_out_shifts(std::vector<double>& vector) const {
    std::vector<double> amounts(group_sizes_.size());
    for (size_t cell = 0; cell < size(); ++cell) amounts[groups_[cell]] += shifts_[cell] * vector[cell];
    for (size_t cell = 0; cell < size(); ++cell) {
      vector[cell] = scales_[cell] == 0 ? 0 : vector[cell] - amounts[groups_[cell]] * shifts_[cell];
    }
  }

  void gradient_at(const Mixture& mixture, std::vector<double>& gradient) {
    data_.evaluate(mixture, Order::gradient, Precision::full, statistics_);
    gradient.assign(statistics_.gradient.begin(), statistics_.gradient.end());
  }

  // Sets direction_ and moved_, and returns the length of the step.
  double move_along(const std::vector<double>& vector) {
    constexpr double kLongestMove = 1e-6;
    const size_t utilities = mixture_.utilities.size();
    direction_ = vector;
    unscale(direction_);
    double longest = 1e-100;
    for (const double move : direction_) longest = std::max(longest, std::abs(move));
    const double step = kLongestMove / longest;
    for (size_t cell = 0; cell < utilities; ++cell) {
      moved_.utilities[cell] = mixture_.utilities[cell] + step * direction_[cell];
    }
    for (size_t k = 0; k < mixture_.components(); ++k) {
      moved_.shares[k] = mixture_.shares[k] * std::exp(step * direction_[utilities + k]);
    }
    moved_.normalise_shares();
    return step;
  }

  // A v is how fast the gradient falls along v.
  void multiply(const std::vector<double>& vector, std::vector<double>& product) {
    const size_t utilities = mixture_.utilities.size();
    const double step = move_along(vector);
    gradient_at(moved_, product);
    for (size_t cell = 0; cell < size(); ++cell) {
      const double prior = cell < utilities ? prior_ : 0;
      product[cell] = scales_[cell] * ((gradient_[cell] - product[cell]) / step + prior * direction_[cell]);
    }
    leave_out_shifts(product);
  }

  const Panel& panel_;
  const Islands& islands_;
  PanelLikelihood data_;
  const Mixture& mixture_;
  Mixture moved_;
  double prior_;
  double tolerance_ = 0;
  Statistics statistics_;
  std::vector<uint32_t> groups_;
  std::vector<double> group_sizes_;
  std::vector<double> gradient_;
  std::vector<double> scales_;
  std::vector<double> shifts_;  // for each group, the unit vector of its flat direction
  std::vector<double> design_effects_;
  std::vector<double> direction_;
};

// With z = A x, the part of x_i that z_i explains has the variance kept^2 / A_ii, and is uncorrelated with
// the rest. So draws need measure only the rest.
class VarianceSample {
 public:
  // `kept(cell)` is what centring leaves of a utility.
  VarianceSample(const ScaledCurvature& curvature, std::function<double(size_t)> kept,
                 std::vector<double>& variances)
      : curvature_(curvature), kept_(std::move(kept)), variances_(variances), squares_(variances.size()) {}

  // Updates the variances, and returns the mean square of their standard errors' relative noise.
  double add(const std::vector<double>& draw, const std::vector<double>& force) {
    ++draws_;
    double noise = 0;
    for (size_t cell = 0; cell < squares_.size(); ++cell) {
      poll_at(cell);
      const double own = kept_(cell) * curvature_.scale(cell);
      if (own == 0) continue;
      const double rest = draw[cell] - own * force[cell];
      const double inherited = (squares_[cell] += rest * rest) / draws_;
      const double fraction = inherited / (own * own + inherited);
      noise += fraction * fraction / (2 * draws_ * static_cast<double>(squares_.size()));
      variances_[cell] = (own * own + inherited) * curvature_.design_effect(cell);
    }
    return noise;
  }

 private:
  const ScaledCurvature& curvature_;
  std::function<double(size_t)> kept_;
  std::vector<double>& variances_;
  std::vector<double> squares_;
  double draws_ = 0;
};

void sample_utilities(ScaledCurvature& curvature, const std::vector<double>& weights, size_t fewest_draws,
                      Variances& variances) {
  constexpr size_t kMostDraws = 12;
  constexpr double kNoise = 0.07;  // of a standard error, relative
  const size_t components = variances.shares.size();
  if (!weights.empty()) variances.contrasts.resize(variances.utilities.size());
  VarianceSample utilities(
      curvature, [&](size_t cell) { return curvature.kept(cell); }, variances.utilities);
  VarianceSample contrasts(
      curvature, [&](size_t cell) { return 1 - weights[cell / components]; }, variances.contrasts);
  Random random = random_stream(0, 0);
  for (size_t draws = 1;; ++draws) {
    report_progress(concat("standard errors, draw ", draws));
    std::vector<double> signs(curvature.size());
    for (double& sign : signs) sign = static_cast<double>(random() & 2) - 1;
    const Lanczos lanczos = curvature.powers_on(std::move(signs));
    variances.at_saddle |= !lanczos.is_definite();
    std::vector<double> draw = lanczos.power(-0.5);
    curvature.unscale(draw);
    const std::vector<double> force = lanczos.power(0.5);
    const double noise = utilities.add(draw, force);
    if (!weights.empty()) {
      curvature.recentre(weights, draw);
      contrasts.add(draw, force);
    }
    if (draws >= fewest_draws && (noise < kNoise * kNoise || draws >= kMostDraws)) return;
  }
}

// Shares are few, so each gets a solution of its own, A^-1 times its gradient, and with it the true sandwich.
void solve_shares(ScaledCurvature& curvature, const std::vector<double>& shares, Variances& variances) {
  const size_t utilities = variances.utilities.size();
  for (size_t k = 0; k < shares.size(); ++k) {
    std::vector<double> gradient(curvature.size());
    for (size_t l = 0; l < shares.size(); ++l) {
      gradient[utilities + l] = shares[k] * ((k == l ? 1 : 0) - shares[l]) * curvature.scale(utilities + l);
    }
    const std::vector<double> solved = curvature.powers_on(gradient).power(-1);
    variances.shares[k] = std::max(std::inner_product(solved.begin(), solved.end(), gradient.begin(), 0.0),
                                   curvature.scatter_along(solved));
  }
}

}  // namespace

Variances sampled_variances(const Evidence& evidence, const Mixture& mixture, double prior) {
  const size_t utilities = mixture.utilities.size();
  require_memory(static_cast<double>(300 * utilities), "finding standard errors");
  ScaledCurvature curvature(evidence, mixture, prior);
  Variances variances{std::vector<double>(utilities), std::vector<double>(mixture.components())};
  // Where passes are cheap, more draws cost nothing.
  const size_t pass = evidence.counts.cost * (2 + mixture.components()) + 20 * utilities;
  sample_utilities(curvature, centre_weights(evidence), std::clamp<size_t>(20'000'000 / pass, 4, 100),
                   variances);
  // Among rare items a few people can always change sides, which says nothing against the fit as a whole.
  variances.at_saddle = variances.at_saddle && !curvature.is_settled();
  if (mixture.components() > 1) solve_shares(curvature, mixture.shares, variances);
  return variances;
}

}  // namespace mmnl
