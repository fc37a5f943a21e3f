#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kernel/panel_likelihood.h"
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

  // Takes steps until it has made `passes` more passes, after one at the start. Returns true once under
  // `tolerance` nats are left to gain, or none at this precision.
  bool run(size_t passes, double tolerance);

  // Runs several over one panel, which then share their passes. Each goes on until it has under `tolerance`
  // to gain, or gives_up() says so.
  static void run_together(PanelLikelihood& data, std::span<Maximiser> maximisers, double tolerance,
                           const std::function<bool(const Maximiser&)>& gives_up);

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

  // The search along direction_.
  struct Line {
    double derivative;
    double length;     // of the next trial
    double full_move;  // of the parameter that moves most, at length 1
    double shortest;   // that rounding lets count
    int failures = 0;
    bool is_placed = false;
    bool is_tried = false;  // by a pass
  };

  bool is_at_maximum(double tolerance, bool is_wary);
  [[nodiscard]] bool is_between_steps() const { return line_ && !line_->is_tried; }
  [[nodiscard]] double rounding() const { return precision_ == Precision::single ? 1e-7 : 1e-14; }
  [[nodiscard]] bool renews_diagonal() const;
  [[nodiscard]] Order next_order() const;
  void renew_diagonal(const Point& point);
  void precondition_direction();
  double choose_direction();
  Line choose_line();
  bool place_trial();
  bool move_trial(double length);
  void judge_trial();
  void remember(double length);
  [[nodiscard]] double gain_left(double next_gain, bool is_wary) const;

  Objective objective_;
  double rows_;
  const WeakDirections* weak_;
  Precision precision_ = Precision::single;
  Point here_;
  Point trial_;
  Buffer<double> diagonal_;
  Buffer<double> direction_;
  std::optional<Line> line_;
  std::vector<Secant> secants_;
  std::vector<double> gains_;  // of the steps under this prior
  size_t steps_ = 0;
  double scale_ = 1;
  double drift_ = 0;  // the most that any parameter has moved since the objective took its diagonal
  bool has_met_limit_ = false;
};

}  // namespace mmnl
