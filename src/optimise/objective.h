#pragma once

#include "kernel/likelihood.h"
#include "optimise/prior.h"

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
    ++passes_;
    data_.evaluate(point.parameters, order, precision, statistics_);
    point.gradient.swap(statistics_.gradient);
    point.log_likelihood = statistics_.log_likelihood;
    point.value = point.log_likelihood + prior.add_gradient(point.parameters, point.gradient);
  }

  // Of the likelihood alone, and without the gradient.
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  [[nodiscard]] size_t passes() const { return passes_; }

  Prior prior;

 private:
  Likelihood& data_;
  Statistics statistics_;
  size_t passes_ = 0;
};

}  // namespace mmnl
