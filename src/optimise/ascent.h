#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "kernel/likelihood.h"
#include "search/overlap.h"
#include "summary/counts.h"

namespace mmnl {

// What a fit maximises, beside the data: log-likelihood - prior / 2 * sum of squared utilities.
struct Objective {
  double prior;
  const Islands& islands;
  double rows;  // by weight: the scale of the log-likelihood's rounding errors
};

// Shifts each component's utilities to average 0 on each island. The likelihood does not change, and the
// prior likes that best.
void centre_on_islands(std::span<double> utilities, const Islands& islands);

// Climbs the objective by L-BFGS over utilities and log shares, in stages, so that a race can stop it and
// resume. The curvature that EM would use is its preconditioner: the first step is close to EM's, and later
// ones learn what makes EM slow.
class Ascent {
 public:
  Ascent(Likelihood& data, const Objective& objective, Mixture start);

  // Takes up to `passes` more passes over the data. Returns true once steps gain less than `tolerance`,
  // relative to the objective, or nothing at all at this precision.
  bool climb(size_t passes, double tolerance);

  // Says that the start was the top for similar data, so that one step is enough to tell how fast gains fall.
  void trust_start() { is_start_trusted_ = true; }

  // Continues in full precision, with what it has learnt of the curvature.
  void use_full_precision();

  [[nodiscard]] const Mixture& mixture() const { return here_.mixture; }
  // The same one step on, if gains are falling so fast that the step needs no pass to check it.
  [[nodiscard]] std::optional<Mixture> anticipated_mixture();
  [[nodiscard]] double value() const { return here_.value; }
  [[nodiscard]] double log_likelihood() const { return here_.log_likelihood; }
  [[nodiscard]] Overlap overlap() const { return measure_overlap(mixture(), statistics_, objective_.prior); }
  // What the last few steps gained, on average.
  [[nodiscard]] double pace() const;
  // Whether kMaxUtility stopped a step, so that the top may lie beyond it.
  [[nodiscard]] bool has_met_limit() const { return has_met_limit_; }
  [[nodiscard]] size_t passes() const { return passes_; }
  [[nodiscard]] size_t steps() const { return gains_.size(); }

 private:
  // Vectors hold the utilities, then the log shares.
  struct Point {
    Mixture mixture;
    double log_likelihood = 0;
    double value = 0;
    double largest_utility = 0;
    Buffer<double> gradient;
  };
  struct Secant {
    Buffer<double> step;
    Buffer<double> fall;  // of the gradient along the step
    double product = 0;
  };

  void evaluate(Point& point, Order order);
  void precondition(const Point& point);
  double choose_direction();
  bool step_along_direction(double slope);
  bool move_trial(double length);
  void remember(double length);
  [[nodiscard]] bool gains_fall_fast(double slope) const;
  [[nodiscard]] bool has_settled(double slope, double tolerance) const;

  Likelihood& data_;
  Objective objective_;
  Precision precision_ = Precision::single;
  Point here_;
  Point trial_;
  Statistics statistics_;  // of a recent point, curvature included
  Buffer<double> inverse_curvature_;
  Buffer<double> direction_;
  std::optional<double> slope_;  // along direction_, once that is chosen
  std::deque<Secant> secants_;
  std::vector<double> gains_;
  double scale_ = 1;
  bool concave_ = false;  // along the last step
  bool has_met_limit_ = false;
  bool is_start_trusted_ = false;
  size_t passes_ = 0;
};

}  // namespace mmnl
