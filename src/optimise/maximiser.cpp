#include "optimise/maximiser.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/limits.h"
#include "optimise/vectors.h"

namespace mmnl {
namespace {

// One diagonal Newton step moves no parameter further than this.
constexpr double kTrustedStep = 1.5;

// As many as a cache holds, within reason.
size_t secants_kept(size_t parameters) { return std::clamp<size_t>(50'000 / parameters, 5, 20); }

// Keeps every share above 0, so that it can grow again.
void bound_shares(Parameters& parameters) {
  constexpr double kLeastLogShare = -69;
  const std::span<double> logs = parameters[Block::log_shares];
  const double top = *std::max_element(logs.begin(), logs.end());
  for (double& log : logs) log = std::max(log - top, kLeastLogShare);
}

}  // namespace

Maximiser::Maximiser(Objective objective, double rows, Parameters start, const WeakDirections* weak)
    : objective_(std::move(objective)), rows_(rows), weak_(weak) {
  objective_.prior.centre(start[Block::utilities]);
  bound_shares(start);
  for (double& value : start.values) value = std::clamp(value, -kMaxUtility, kMaxUtility);
  trial_.parameters = here_.parameters = std::move(start);
  objective_.evaluate(here_, Order::diagonal, precision_);
  renew_diagonal(here_);
}

void Maximiser::use_full_precision() {
  derivative_.reset();
  objective_.evaluate(here_, Order::diagonal, precision_ = Precision::full);
  renew_diagonal(here_);
}

void Maximiser::use_prior(Prior prior) {
  const Prior old = std::exchange(objective_.prior, std::move(prior));
  const auto add_difference = [&](const Parameters& parameters, Buffer<double>& gradient, double factor) {
    old.add_gradient(parameters, gradient, -factor);
    return objective_.prior.add_gradient(parameters, gradient, factor);
  };
  here_.value = here_.log_likelihood + add_difference(here_.parameters, here_.gradient, 1);
  // The gradients are affine, so what they give at 0 cancels in a secant.
  Buffer<double> at_zero(here_.gradient.size(), 0.0);
  std::fill(trial_.parameters.values.begin(), trial_.parameters.values.end(), 0);
  add_difference(trial_.parameters, at_zero, 1);
  for (Secant& secant : secants_) {
    secant.step.swap(trial_.parameters.values);
    add_difference(trial_.parameters, secant.change, -1);
    secant.step.swap(trial_.parameters.values);
    secant.product = sum_slices(at_zero.size(), [&](Slice of) {
      return (of(secant.step) * (of(secant.change) += of(at_zero))).sum();
    });
  }
  std::erase_if(secants_, [](const Secant& secant) { return secant.product <= 0; });
  gains_.clear();
  derivative_.reset();
}

double Maximiser::pace() const {
  const auto count = static_cast<ptrdiff_t>(std::min<size_t>(3, gains_.size()));
  return count == 0 ? HUGE_VAL : std::reduce(gains_.end() - count, gains_.end()) / static_cast<double>(count);
}

void Maximiser::renew_diagonal(const Point& point) {
  diagonal_.resize(point.gradient.size());
  sum_slices(diagonal_.size(), [&](Slice of) {
    of(diagonal_) = of(objective_.statistics().diagonal).max(of(point.gradient).abs() * (1 / kTrustedStep));
    return 0.0;
  });
}

void Maximiser::precondition_direction() {
  const Layout& layout = here_.parameters.layout;
  weak_ == nullptr ? objective_.prior.precondition(layout, diagonal_, direction_)
                   : weak_->precondition(objective_.prior, layout, diagonal_, direction_);
}

// The two-loop recursion. Each update of the direction also takes the product that the next one needs.
// Returns the objective's derivative along the result.
double Maximiser::choose_direction() {
  const size_t size = here_.gradient.size();
  direction_.resize(size);
  const auto update = [&](const Buffer<double>& next, const auto& change) {
    return sum_slices(size, [&](Slice of) {
      change(of);
      return (of(direction_) * of(next)).sum();
    });
  };
  const size_t count = secants_.size();
  const auto step_before = [&](size_t index) -> auto& {
    return index > 0 ? secants_[index - 1].step : here_.gradient;
  };
  const auto change_at = [&](size_t index) -> auto& {
    return index < count ? secants_[index].change : here_.gradient;
  };

  std::vector<double> amounts(count);
  double product = update(step_before(count), [&](Slice of) { of(direction_) = of(here_.gradient); });
  for (size_t index = count; index-- > 0;) {
    amounts[index] = product / secants_[index].product;
    product = update(step_before(index),
                     [&](Slice of) { of(direction_) -= amounts[index] * of(change_at(index)); });
  }
  const Layout& layout = here_.parameters.layout;
  precondition_direction();
  product = update(change_at(0), [&](Slice of) { of(direction_) *= scale_; });
  for (size_t index = 0; index < count; ++index) {
    const double amount = amounts[index] - product / secants_[index].product;
    product =
        update(change_at(index + 1), [&](Slice of) { of(direction_) += amount * of(secants_[index].step); });
  }
  // The gradient sums to 0 on each island, so this keeps the derivative.
  objective_.prior.centre(layout.part(direction_, Block::utilities));
  return product;
}

// Says whether the trial is still in range.
bool Maximiser::move_trial(double length) {
  Buffer<double>& values = trial_.parameters.values;
  const double outside = sum_slices(values.size(), [&](Slice of) {
    of(values) = of(here_.parameters.values) + length * of(direction_);
    return of(values).abs().maxCoeff() < kMaxUtility - 1 ? 0.0 : 1.0;
  });
  bound_shares(trial_.parameters);
  has_met_limit_ |= outside > 0;
  return outside == 0;
}

// Backtracks from a full step until Armijo's condition holds. Where rounding hides so small a gain, the
// derivatives at the two ends still show it.
bool Maximiser::search_line(double derivative) {
  const double full_move = largest_size(direction_);
  const double extent = 1 + largest_size(std::as_const(here_.parameters)[Block::utilities]);
  const double rounding = precision_ == Precision::single ? 1e-7 : 1e-14;
  const double noise = 3 * rounding * (std::abs(here_.value) + rows_);
  // The diagonal changes fast at first, and then hardly at all. Near the maximum it has done so already.
  const bool renews =
      (std::has_single_bit(steps() + 1) && derivative > 1e-3 * std::abs(here_.value)) || steps() % 16 == 15;
  double length = std::min(1.0, (2 * kTrustedStep + extent / 2) / full_move);
  for (int attempt = 0; attempt < 12 && length * full_move > rounding * extent; ++attempt) {
    double shrink = 0.25;
    if (move_trial(length)) {
      objective_.evaluate(trial_, renews || objective_.prior.learned() ? Order::diagonal : Order::gradient,
                          precision_);
      const double linear = length * derivative;
      double gain = trial_.value - here_.value;
      if (std::abs(gain) <= noise && linear <= 4 * noise)
        gain = (linear + length * dot_product(trial_.gradient, direction_)) / 2;
      if (gain >= 1e-4 * linear) {
        if (renews) renew_diagonal(trial_);
        remember(length);
        gains_.push_back(gain);
        ++steps_;
        std::swap(here_, trial_);
        return true;
      }
      // The top of the parabola through what is known.
      if (std::isfinite(gain)) shrink = std::clamp(linear / (2 * (linear - gain)), 0.1, 0.5);
    }
    length *= shrink;
  }
  return false;
}

void Maximiser::remember(double length) {
  const size_t size = direction_.size();
  Secant secant;
  if (secants_.size() == secants_kept(size)) {
    secant = std::move(secants_.front());
    secants_.pop_front();
  }
  secant.step.resize(size);
  secant.change.resize(size);
  secant.product = sum_slices(size, [&](Slice of) {
    of(secant.step) = length * of(direction_);
    of(direction_) = of(secant.change) = of(here_.gradient) - of(trial_.gradient);
    return (of(secant.step) * of(secant.change)).sum();
  });
  precondition_direction();
  const double change_size = dot_product(secant.change, direction_);
  if (secant.product > 0 && change_size > 0) {
    scale_ = secant.product / change_size;
    secants_.push_back(std::move(secant));
  } else {
    // Leaving a saddle, where a longer step would have gained more.
    secants_.clear();
    scale_ = std::min(2 * std::max(1.0, scale_), 1e3);
  }
}

// Aitken's extrapolation (Böhning et al. 1994): gains that fall geometrically have a known sum. Single steps
// are erratic, so it compares the last quarter of them, the next one included, with the quarter before.
double Maximiser::gain_left(double next_gain) const {
  if (secants_.empty() || gains_.empty()) return HUGE_VAL;
  const auto count = static_cast<ptrdiff_t>(1 + gains_.size() / 4);
  const auto middle = gains_.end() - (count - 1);
  const double late = std::reduce(middle, gains_.end(), next_gain);
  const double early = std::reduce(middle - count, middle);
  return late < early ? next_gain + late * late / (early - late) : HUGE_VAL;
}

bool Maximiser::run(size_t passes, double tolerance) {
  for (const size_t last = this->passes() + passes;; derivative_.reset()) {
    if (!derivative_) derivative_ = choose_direction();
    if (*derivative_ > 0) {
      if (gain_left(*derivative_ / 2) < tolerance) return true;
      if (this->passes() >= last) return false;
      if (search_line(*derivative_)) continue;
    }
    // What it has learnt leads nowhere. If the plain gradient does no better, this is the maximum.
    if (secants_.empty() && scale_ == 1) return true;
    secants_.clear();
    scale_ = 1;
  }
}

}  // namespace mmnl
