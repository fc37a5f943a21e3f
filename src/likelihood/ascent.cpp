#include "likelihood/ascent.h"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/limits.h"

namespace mmnl {
namespace {

// One diagonal Newton step moves no utility further than this.
constexpr double kTrustedStep = 1.5;
constexpr double kSmallestShare = 1e-30;

template <class Array>
auto mapped(Array& array) {
  using Vector = std::conditional_t<std::is_const_v<Array>, const Eigen::VectorXd, Eigen::VectorXd>;
  return Eigen::Map<Vector>(array.data(), static_cast<Eigen::Index>(array.size()));
}

size_t secants_kept(size_t parameters) { return parameters > 100'000 ? 5 : parameters > 1000 ? 10 : 20; }

}  // namespace

void centre_on_islands(std::span<double> utilities, const Islands& islands) {
  const size_t items = islands.of_item.size();
  const size_t components = utilities.size() / items;
  std::vector<double> means(islands.count * components);
  std::vector<double> sizes(islands.count);
  for (size_t item = 0; item < items; ++item) {
    double* mean = &means[islands.of_item[item] * components];
    for (size_t k = 0; k < components; ++k) mean[k] += utilities[item * components + k];
    ++sizes[islands.of_item[item]];
  }
  for (size_t cell = 0; cell < means.size(); ++cell) means[cell] /= sizes[cell / components];
  for (size_t item = 0; item < items; ++item) {
    const double* mean = &means[islands.of_item[item] * components];
    for (size_t k = 0; k < components; ++k) utilities[item * components + k] -= mean[k];
  }
}

Ascent::Ascent(Likelihood& data, const Objective& objective, Mixture start)
    : data_(data), objective_(objective) {
  here_.mixture = std::move(start);
  centre_on_islands(here_.mixture.utilities, objective_.islands);
  for (double& utility : here_.mixture.utilities) utility = std::clamp(utility, -kMaxUtility, kMaxUtility);
  for (double& share : here_.mixture.shares) share = std::max(share, kSmallestShare);
  trial_.mixture = here_.mixture;
  evaluate(here_, Order::curvature);
  precondition(here_);
}

void Ascent::use_full_precision() {
  precision_ = Precision::full;
  evaluate(here_, Order::curvature);
  precondition(here_);
}

double Ascent::pace() const {
  const size_t count = std::min<size_t>(3, gains_.size());
  if (count == 0) return std::abs(value());
  return std::accumulate(gains_.end() - static_cast<ptrdiff_t>(count), gains_.end(), 0.0) /
         static_cast<double>(count);
}

void Ascent::evaluate(Point& point, Order order) {
  ++passes_;
  data_.evaluate(point.mixture, order, precision_, statistics_);
  const Mixture& mixture = point.mixture;
  const auto utilities = mapped(mixture.utilities);
  point.log_likelihood = statistics_.log_likelihood;
  point.value = point.log_likelihood - objective_.prior / 2 * utilities.squaredNorm();
  point.gradient.resize(mixture.utilities.size() + mixture.components());
  const auto members = mapped(statistics_.members);
  mapped(point.gradient).head(utilities.size()) = mapped(statistics_.gradient) - objective_.prior * utilities;
  mapped(point.gradient).tail(members.size()) = members - members.sum() * mapped(mixture.shares);
}

void Ascent::precondition(const Point& point) {
  const size_t utilities = point.mixture.utilities.size();
  inverse_curvature_.resize(point.gradient.size());
  for (size_t cell = 0; cell < utilities; ++cell) {
    inverse_curvature_[cell] =
        1 / (std::max(statistics_.curvature[cell], std::abs(point.gradient[cell]) / kTrustedStep) +
             objective_.prior);
  }
  const double people = mapped(statistics_.members).sum();
  for (size_t k = 0; k < point.mixture.components(); ++k) {
    // The logarithmic mean of the two would make this EM's step exactly; their average is close, and bounded.
    inverse_curvature_[utilities + k] = 2 / (statistics_.members[k] + people * point.mixture.shares[k]);
  }
}

// The two-loop recursion.
void Ascent::choose_direction() {
  direction_.resize(here_.gradient.size());
  auto direction = mapped(direction_);
  direction = mapped(here_.gradient);
  std::vector<double> amounts(secants_.size());
  for (size_t index = secants_.size(); index-- > 0;) {
    poll();
    const Secant& secant = secants_[index];
    amounts[index] = mapped(secant.step).dot(direction) / secant.product;
    direction -= amounts[index] * mapped(secant.fall);
  }
  direction.array() *= scale_ * mapped(inverse_curvature_).array();
  for (size_t index = 0; index < secants_.size(); ++index) {
    poll();
    const Secant& secant = secants_[index];
    direction += (amounts[index] - mapped(secant.fall).dot(direction) / secant.product) * mapped(secant.step);
  }
  centre_on_islands(std::span(direction_).first(here_.mixture.utilities.size()), objective_.islands);
}

// Says whether the trial is still in range.
bool Ascent::move_trial(double length) {
  const size_t utilities = here_.mixture.utilities.size();
  auto moved = mapped(trial_.mixture.utilities);
  moved = mapped(here_.mixture.utilities) + length * mapped(direction_).head(moved.size());
  for (size_t k = 0; k < here_.mixture.components(); ++k) {
    trial_.mixture.shares[k] =
        std::max(kSmallestShare,
                 here_.mixture.shares[k] * std::exp(std::min(30.0, length * direction_[utilities + k])));
  }
  trial_.mixture.normalise_shares();
  return moved.lpNorm<Eigen::Infinity>() < kMaxUtility - 1;
}

// Backtracks from a full step until the objective rises enough. Where rounding hides so small a rise, the
// slopes at the two ends still show it.
bool Ascent::step_along_direction(double slope) {
  const double reach = 3 + mapped(here_.mixture.utilities).lpNorm<Eigen::Infinity>() / 2;
  double length = std::min(1.0, reach / mapped(direction_).lpNorm<Eigen::Infinity>());
  const double noise =
      (precision_ == Precision::single ? 3e-7 : 1e-14) * (std::abs(value()) + objective_.rows);
  // The curvature changes fast at first, and then hardly at all.
  const bool refresh = std::has_single_bit(steps() + 1) || steps() % 32 == 31;
  for (int attempt = 0; attempt < 12; ++attempt) {
    double shrink = 0.25;
    if (move_trial(length)) {
      evaluate(trial_, refresh ? Order::curvature : Order::gradient);
      const double end_slope = mapped(trial_.gradient).dot(mapped(direction_));
      const double rise = trial_.value - here_.value;
      const double gain =
          std::abs(rise) <= noise && length * slope <= 4 * noise ? length * (slope + end_slope) / 2 : rise;
      if (gain >= 1e-4 * length * slope) {
        if (refresh) precondition(trial_);
        remember(length);
        gains_.push_back(gain);
        std::swap(here_, trial_);
        return true;
      }
      // The top of the parabola through what is known.
      if (std::isfinite(gain)) shrink = std::clamp(length * slope / (2 * (length * slope - gain)), 0.1, 0.5);
    }
    length *= shrink;
  }
  return false;
}

void Ascent::remember(double length) {
  Secant secant;
  if (secants_.size() == secants_kept(direction_.size())) {
    secant = std::move(secants_.front());
    secants_.pop_front();
  }
  secant.step.resize(direction_.size());
  secant.fall.resize(direction_.size());
  auto fall = mapped(secant.fall);
  mapped(secant.step) = length * mapped(direction_);
  fall = mapped(here_.gradient) - mapped(trial_.gradient);
  secant.product = mapped(secant.step).dot(fall);
  const double fall_size = (fall.array().square() * mapped(inverse_curvature_).array()).sum();
  concave_ = secant.product > 0 && fall_size > 0;
  if (concave_) {
    scale_ = secant.product / fall_size;
    secants_.push_back(std::move(secant));
  } else {
    // Leaving a saddle, where a longer step would have gained more.
    secants_.clear();
    scale_ = std::min(2 * std::max(1.0, scale_), 1e3);
  }
}

bool Ascent::has_settled(double slope, double tolerance) const {
  const double enough = tolerance * std::abs(value());
  return steps() >= 2 && concave_ && gains_.back() + slope < enough && gains_[steps() - 2] < 10 * enough;
}

bool Ascent::climb(size_t passes, double tolerance) {
  for (const size_t last = passes_ + passes;;) {
    choose_direction();
    const double slope = mapped(here_.gradient).dot(mapped(direction_));
    if (slope > 0 && has_settled(slope, tolerance)) return true;
    if (slope > 0 && passes_ >= last) return false;
    if (slope > 0 && step_along_direction(slope)) continue;
    // What it has learnt leads nowhere. If the plain gradient does no better, this is the top.
    if (secants_.empty() && scale_ == 1) return true;
    secants_.clear();
    scale_ = 1;
  }
}

}  // namespace mmnl
