#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "optimise/objective.h"
#include "optimise/weak_directions.h"

namespace mmnl {

// Maximises the objective by L-BFGS (Nocedal 1980), in stages, so that a search can stop it and resume. The
// diagonal that EM would use is its preconditioner: the first step is close to EM's, and later ones learn
// what makes EM slow.
class Maximiser {
 public:
  // `rows`, by weight, sets the scale of the log-likelihood's rounding errors.
  Maximiser(Objective objective, double rows, Parameters start, const WeakDirections* weak = nullptr);

  // Takes steps until it has made `passes` more passes. Returns true once under `tolerance` nats are left to
  // gain, or none at this precision.
  bool run(size_t passes, double tolerance);

  // Continues in full precision, with what it has learnt of the Hessian.
  void use_full_precision();

  // Continues under another prior, likewise, and without a pass.
  void use_prior(Prior prior);

  [[nodiscard]] const Point& point() const { return here_; }
  [[nodiscard]] const Objective& objective() const { return objective_; }
  // What the last few steps gained, on average.
  [[nodiscard]] double pace() const;
  // Whether kMaxUtility stopped a step, so that the maximum may lie beyond it.
  [[nodiscard]] bool has_met_limit() const { return has_met_limit_; }
  [[nodiscard]] size_t passes() const { return objective_.passes(); }
  [[nodiscard]] size_t steps() const { return steps_; }

 private:
  struct Secant {
    Buffer<double> step;
    Buffer<double> change;  // minus that of the gradient
    double product = 0;
  };

  void renew_diagonal(const Point& point);
  void precondition_direction();
  double choose_direction();
  bool search_line(double derivative);
  bool move_trial(double length);
  void remember(double length);
  [[nodiscard]] double gain_left(double next_gain) const;

  Objective objective_;
  double rows_;
  const WeakDirections* weak_;
  Precision precision_ = Precision::single;
  Point here_;
  Point trial_;
  Buffer<double> diagonal_;
  Buffer<double> direction_;
  std::optional<double> derivative_;  // along direction_, once that is chosen
  std::deque<Secant> secants_;
  std::vector<double> gains_;  // of the steps under this prior
  size_t steps_ = 0;
  double scale_ = 1;
  bool has_met_limit_ = false;
};

}  // namespace mmnl
