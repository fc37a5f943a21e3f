#pragma once

#include "kernel/likelihood.h"
#include "optimise/prior.h"
#include "optimise/vectors.h"

namespace mmnl {

// Parameters, and what the objective says of them.
struct Point {
  Parameters parameters;
  double log_likelihood = 0;
  double value = 0;
  Buffer<double> gradient = {};
};

// What a fit maximises, wherever the rows lie: the log-likelihood plus the log of the prior.
class Objective {
 public:
  Objective(Likelihood& data, Prior belief) : prior(std::move(belief)), data_(data) {}

  // One pass. It fills in the point, and at Order::diagonal renews statistics().diagonal.
  void evaluate(Point& point, Order order, Precision precision) {
    data_.evaluate(point.parameters, order, precision, statistics_);
    complete(point);
  }

  // The same in two steps, for a caller who makes the pass in between.
  Statistics& place_for_pass() { return statistics_; }
  void complete(Point& point) {
    ++passes_;
    point.gradient.swap(statistics_.gradient);
    point.log_likelihood = statistics_.log_likelihood;
    point.value = point.log_likelihood + prior.add_gradient(point.parameters, point.gradient);
  }

  // The Hessian times a direction, in one pass: how fast the gradient changes along it, to about 7 digits,
  // or 2 in single precision. `point` was evaluated in the same. The result lasts until the next call.
  template <class Vector>
  const Buffer<double>& hessian_product(const Point& point, const Vector& direction, Precision precision) {
    const Slice all{0, point.gradient.size()};
    const double step =
        (precision == Precision::full ? 0x1p-24 : 0x1p-6) / std::max(all(direction).abs().maxCoeff(), 1e-100);
    nearby_.parameters = point.parameters;
    all(nearby_.parameters.values) += step * all(direction);
    evaluate(nearby_, Order::gradient, precision);
    all(nearby_.gradient) = (all(nearby_.gradient) - all(point.gradient)) / step;
    return nearby_.gradient;
  }

  // Of the likelihood alone, and without the gradient.
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  [[nodiscard]] size_t passes() const { return passes_; }

  Prior prior;

 private:
  Likelihood& data_;
  Statistics statistics_;
  Point nearby_;
  size_t passes_ = 0;
};

}  // namespace mmnl
