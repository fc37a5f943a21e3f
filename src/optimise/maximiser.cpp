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

constexpr size_t kMostSecants = 20;

// As many as a cache holds, within reason.
size_t secants_kept(size_t parameters) { return std::clamp<size_t>(50'000 / parameters, 5, kMostSecants); }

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
}

void Maximiser::use_full_precision() {
  line_.reset();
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
  line_.reset();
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

  std::array<double, kMostSecants> amounts{};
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

Maximiser::Line Maximiser::choose_line() {
  const double derivative = choose_direction();
  const double full_move = largest_size(direction_);
  const double extent = 1 + largest_size(std::as_const(here_.parameters)[Block::utilities]);
  return {derivative, std::min(1.0, (2 * kTrustedStep + extent / 2) / full_move), full_move,
          rounding() * extent / full_move};
}

// False once the line has nothing left to try.
bool Maximiser::place_trial() {
  Line& line = *line_;
  for (; line.failures < 12 && line.length > line.shortest; ++line.failures, line.length /= 4) {
    if (line.is_placed || move_trial(line.length)) return line.is_placed = true;
  }
  return false;
}

// The diagonal changes fast at first, and then hardly at all. Near the maximum it has done so already.
bool Maximiser::renews_diagonal() const {
  return !line_ || steps() % 16 == 15 ||
         (std::has_single_bit(steps() + 1) && line_->derivative > 1e-3 * std::abs(here_.value));
}

// A prior learns from the diagonal, so that must stay within a few percent.
Order Maximiser::next_order() const {
  if (renews_diagonal()) return Order::diagonal;
  const bool is_stale = precision_ == Precision::full || drift_ + line_->length * line_->full_move > 0.1;
  return is_stale && objective_.prior.learned() ? Order::diagonal : Order::gradient;
}

// Takes the step if Armijo's condition holds, and otherwise backtracks. Where rounding hides so small a gain,
// the derivatives at the two ends still show it.
void Maximiser::judge_trial() {
  if (line_) {
    Line& line = *line_;
    const double move = line.length * line.full_move;
    const bool has_diagonal = next_order() == Order::diagonal;
    const double noise = 3 * rounding() * (std::abs(here_.value) + rows_);
    const double linear = line.length * line.derivative;
    double gain = trial_.value - here_.value;
    if (std::abs(gain) <= noise && linear <= 4 * noise)
      gain = (linear + line.length * dot_product(trial_.gradient, direction_)) / 2;
    if (!(gain >= 1e-4 * linear)) {
      // The top of the parabola through what is known.
      line.length *= std::isfinite(gain) ? std::clamp(linear / (2 * (linear - gain)), 0.1, 0.5) : 0.25;
      if (has_diagonal) drift_ = move;
      ++line.failures;
      line.is_placed = false;
      line.is_tried = true;
      return;
    }
    if (renews_diagonal()) renew_diagonal(trial_);
    remember(line.length);
    gains_.push_back(gain);
    ++steps_;
    drift_ = has_diagonal ? 0 : drift_ + move;
  } else {
    renew_diagonal(trial_);
  }
  std::swap(here_, trial_);
  line_.reset();
}

void Maximiser::remember(double length) {
  const size_t size = direction_.size();
  Secant secant;
  if (secants_.size() == secants_kept(size)) {
    secant = std::move(secants_.front());
    secants_.erase(secants_.begin());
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
// After many steps, a lull may hide a flat ridge, so a wary estimate is no less than that last quarter.
double Maximiser::gain_left(double next_gain, bool is_wary) const {
  if (secants_.empty() || gains_.empty()) return HUGE_VAL;
  const auto count = static_cast<ptrdiff_t>(1 + gains_.size() / 4);
  const auto middle = gains_.end() - (count - 1);
  const double late = std::reduce(middle, gains_.end(), next_gain);
  const double early = std::reduce(middle - count, middle);
  const double least = is_wary && count > 2 ? late : 0;
  return late < early ? std::max(least, next_gain + late * late / (early - late)) : HUGE_VAL;
}

// Otherwise a trial is ready for the next pass.
bool Maximiser::is_at_maximum(double tolerance, bool is_wary) {
  for (; passes() > 0; line_.reset()) {
    if (!line_) line_ = choose_line();
    if (line_->derivative > 0) {
      if (is_between_steps() && gain_left(line_->derivative / 2, is_wary) < tolerance) return true;
      if (place_trial()) break;
    }
    // What it has learnt leads nowhere. If the plain gradient does no better, this is the maximum.
    if (secants_.empty() && scale_ == 1) return true;
    secants_.clear();
    scale_ = 1;
  }
  return false;
}

bool Maximiser::run(size_t passes, double tolerance) {
  for (const size_t last = std::max<size_t>(1, this->passes()) + passes; !is_at_maximum(tolerance, true);) {
    if (this->passes() >= last && is_between_steps()) return false;
    objective_.evaluate(trial_, next_order(), precision_);
    judge_trial();
  }
  return true;
}

void Maximiser::run_together(PanelLikelihood& data, std::span<Maximiser> maximisers, double tolerance,
                             const std::function<bool(const Maximiser&)>& gives_up) {
  std::vector<Maximiser*> running;
  for (Maximiser& own : maximisers) {
    if (!own.is_at_maximum(tolerance, false)) running.push_back(&own);
  }
  std::vector<Evaluation> trials;
  while (!running.empty()) {
    trials.clear();
    Order order = Order::gradient;
    for (Maximiser* own : running) {
      trials.push_back({&own->trial_.parameters, &own->objective_.place_for_pass()});
      order = std::max(order, own->next_order());
    }
    data.evaluate_together(trials, order);
    // A task should last some microseconds.
    const size_t grain = 1 + 200 / trials[0].parameters->values.size() * running.size();
    parallel_slices(running.size(), grain, [&](size_t first, size_t last) {
      for (Maximiser*& own : std::span(running).subspan(first, last - first)) {
        own->objective_.complete(own->trial_);
        own->judge_trial();
        if (own->is_at_maximum(tolerance, false)) own = nullptr;
      }
    });
    std::erase_if(running, [&](Maximiser* own) {
      return own == nullptr || (own->is_between_steps() && gives_up(*own));
    });
  }
}

}  // namespace mmnl
