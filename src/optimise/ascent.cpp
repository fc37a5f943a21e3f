#include "optimise/ascent.h"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/limits.h"
#include "base/threads.h"

namespace mmnl {
namespace {

// One diagonal Newton step moves no utility further than this.
constexpr double kTrustedStep = 1.5;
constexpr double kSmallestShare = 1e-30;

// The same stretch of any of the vectors.
struct Slice {
  size_t begin;
  size_t end;

  template <class Vector>
  auto operator()(Vector& vector) const {
    using Array = std::conditional_t<std::is_const_v<Vector>, const Eigen::ArrayXd, Eigen::ArrayXd>;
    return Eigen::Map<Array>(vector.data() + begin, static_cast<Eigen::Index>(end - begin));
  }
};

// Adds up work(slice). With many items the vectors cost as much as the rows, so they are shared among the
// threads, in slices that stay in the cache from one operation to the next.
template <class Work>
double sum_slices(size_t size, const Work& work) {
  constexpr size_t kSlice = 8192;
  if (size <= kSlice) return work(Slice{0, size});
  std::vector<double> sums((size + kSlice - 1) / kSlice);
  parallel_slices(size, kSlice, [&](size_t begin, size_t end) {
    sums[begin / kSlice] = work(Slice{begin, end});
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

double dot_product(const Buffer<double>& a, const Buffer<double>& b) {
  return sum_slices(a.size(), [&](Slice of) { return (of(a) * of(b)).sum(); });
}

template <class Vector>
double largest_size(const Vector& vector) {
  return Slice{0, vector.size()}(vector).abs().maxCoeff();
}

size_t secants_kept(size_t parameters) { return parameters > 100'000 ? 4 : parameters > 1000 ? 10 : 20; }

}  // namespace

void centre_on_islands(std::span<double> utilities, const Islands& islands) {
  const size_t items = islands.of_item.size();
  const size_t components = utilities.size() / items;
  std::vector<double> means(islands.count * components);
  std::vector<double> sizes(islands.count);
  for (size_t item = 0; item < items; ++item) {
    poll_at(item);
    double* mean = &means[islands.of_item[item] * components];
    for (size_t k = 0; k < components; ++k) mean[k] += utilities[item * components + k];
    ++sizes[islands.of_item[item]];
  }
  for (size_t cell = 0; cell < means.size(); ++cell) means[cell] /= sizes[cell / components];
  for (size_t item = 0; item < items; ++item) {
    poll_at(item);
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
  here_.largest_utility = largest_size(here_.mixture.utilities);
  trial_.mixture = here_.mixture;
  evaluate(here_, Order::curvature);
  precondition(here_);
}

void Ascent::use_full_precision() {
  precision_ = Precision::full;
  slope_.reset();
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
  const std::vector<double>& utilities = point.mixture.utilities;
  const std::vector<double>& members = statistics_.members;
  point.gradient.resize(utilities.size() + members.size());
  const double squares = sum_slices(utilities.size(), [&](Slice of) {
    of(point.gradient) = of(statistics_.gradient) - objective_.prior * of(utilities);
    return of(utilities).square().sum();
  });
  point.log_likelihood = statistics_.log_likelihood;
  point.value = point.log_likelihood - objective_.prior / 2 * squares;
  const double people = std::accumulate(members.begin(), members.end(), 0.0);
  for (size_t k = 0; k < members.size(); ++k) {
    point.gradient[utilities.size() + k] = members[k] - people * point.mixture.shares[k];
  }
}

void Ascent::precondition(const Point& point) {
  const size_t utilities = point.mixture.utilities.size();
  inverse_curvature_.resize(point.gradient.size());
  sum_slices(utilities, [&](Slice of) {
    of(inverse_curvature_) =
        (of(statistics_.curvature).max(of(point.gradient).abs() * (1 / kTrustedStep)) + objective_.prior)
            .inverse();
    return 0.0;
  });
  const std::vector<double>& members = statistics_.members;
  const double people = std::accumulate(members.begin(), members.end(), 0.0);
  for (size_t k = 0; k < members.size(); ++k) {
    // The logarithmic mean of the two would make this EM's step exactly; their average is close, and bounded.
    inverse_curvature_[utilities + k] = 2 / (members[k] + people * point.mixture.shares[k]);
  }
}

// The two-loop recursion. Each update of the direction also takes the product that the next one needs.
// Returns the objective's slope along the result.
double Ascent::choose_direction() {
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
  const auto fall_at = [&](size_t index) -> auto& {
    return index < count ? secants_[index].fall : here_.gradient;
  };

  std::vector<double> amounts(count);
  double product = update(step_before(count), [&](Slice of) { of(direction_) = of(here_.gradient); });
  for (size_t index = count; index-- > 0;) {
    amounts[index] = product / secants_[index].product;
    product =
        update(step_before(index), [&](Slice of) { of(direction_) -= amounts[index] * of(fall_at(index)); });
  }
  product = update(fall_at(0), [&](Slice of) { of(direction_) *= scale_ * of(inverse_curvature_); });
  for (size_t index = 0; index < count; ++index) {
    const double amount = amounts[index] - product / secants_[index].product;
    product =
        update(fall_at(index + 1), [&](Slice of) { of(direction_) += amount * of(secants_[index].step); });
  }
  // The gradient sums to 0 on each island, so this keeps the slope.
  centre_on_islands(std::span(direction_).first(here_.mixture.utilities.size()), objective_.islands);
  return product;
}

// Says whether the trial is still in range.
bool Ascent::move_trial(double length) {
  const size_t utilities = here_.mixture.utilities.size();
  sum_slices(utilities, [&](Slice of) {
    of(trial_.mixture.utilities) = of(here_.mixture.utilities) + length * of(direction_);
    return 0.0;
  });
  for (size_t k = 0; k < here_.mixture.components(); ++k) {
    const double growth = std::exp(std::min(30.0, length * direction_[utilities + k]));
    trial_.mixture.shares[k] = std::max(kSmallestShare, here_.mixture.shares[k] * growth);
  }
  trial_.mixture.normalise_shares();
  trial_.largest_utility = largest_size(trial_.mixture.utilities);
  const bool in_range = trial_.largest_utility < kMaxUtility - 1;
  has_met_limit_ |= !in_range;
  return in_range;
}

// Backtracks from a full step until the objective rises enough. Where rounding hides so small a rise, the
// slopes at the two ends still show it.
bool Ascent::step_along_direction(double slope) {
  const double full_move = largest_size(direction_);
  double length = std::min(1.0, (3 + here_.largest_utility / 2) / full_move);
  const double resolution = (precision_ == Precision::single ? 1e-7 : 1e-14) * (1 + here_.largest_utility);
  const double noise =
      (precision_ == Precision::single ? 3e-7 : 1e-14) * (std::abs(value()) + objective_.rows);
  // The curvature changes fast at first, and then hardly at all. Near the top it has done so already.
  const bool refresh =
      (std::has_single_bit(steps() + 1) && slope > 1e-3 * std::abs(value())) || steps() % 16 == 15;
  for (int attempt = 0; attempt < 12 && length * full_move > resolution; ++attempt) {
    double shrink = 0.25;
    if (move_trial(length)) {
      evaluate(trial_, refresh ? Order::curvature : Order::gradient);
      double gain = trial_.value - here_.value;
      if (std::abs(gain) <= noise && length * slope <= 4 * noise) {
        gain = length * (slope + dot_product(trial_.gradient, direction_)) / 2;
      }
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
  const size_t size = direction_.size();
  Secant secant;
  if (secants_.size() == secants_kept(size)) {
    secant = std::move(secants_.front());
    secants_.pop_front();
  }
  secant.step.resize(size);
  secant.fall.resize(size);
  secant.product = sum_slices(size, [&](Slice of) {
    of(secant.step) = length * of(direction_);
    of(secant.fall) = of(here_.gradient) - of(trial_.gradient);
    return (of(secant.step) * of(secant.fall)).sum();
  });
  const double fall_size =
      sum_slices(size, [&](Slice of) { return (of(secant.fall).square() * of(inverse_curvature_)).sum(); });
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

// The next step should gain slope / 2.
bool Ascent::gains_fall_fast(double slope) const {
  return concave_ && slope > 0 && slope < gains_.back() / 2 &&
         (steps() == 1 ? is_start_trusted_ : gains_.back() < gains_[steps() - 2] / 4);
}

bool Ascent::has_settled(double slope, double tolerance) const {
  if (!concave_) return false;
  const double enough = tolerance * std::abs(value());
  // What the anticipated step will leave, or else what the last ones found.
  if (gains_fall_fast(slope) && slope / 2 * std::max(0.1, slope / 2 / gains_.back()) < enough) return true;
  return steps() >= 2 && gains_.back() + slope < enough && gains_[steps() - 2] < 30 * enough;
}

std::optional<Mixture> Ascent::anticipated_mixture() {
  const bool is_safe = slope_ && gains_fall_fast(*slope_) && largest_size(direction_) < 1;
  return is_safe && move_trial(1) ? std::optional(trial_.mixture) : std::nullopt;
}

bool Ascent::climb(size_t passes, double tolerance) {
  for (const size_t last = passes_ + passes;; slope_.reset()) {
    if (!slope_) slope_ = choose_direction();
    if (*slope_ > 0) {
      if (has_settled(*slope_, tolerance)) return true;
      if (passes_ >= last) return false;
      if (step_along_direction(*slope_)) continue;
    }
    // What it has learnt leads nowhere. If the plain gradient does no better, this is the top.
    if (secants_.empty() && scale_ == 1) return true;
    secants_.clear();
    scale_ = 1;
  }
}

}  // namespace mmnl
