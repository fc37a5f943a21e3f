#pragma once

#include <vector>

#include "base/error.h"
#include "model/model.h"

namespace mmnl {

class Covariance;

// How well one utility is known.
struct Interval {
  double std_error = 0;
  double low = 0;
  double high = 0;
  uint32_t best_rank = 0;
  uint32_t worst_rank = 0;
};

struct Intervals {
  std::vector<Interval> utilities;  // laid out as the model's are
  std::vector<double> share_errors;
  std::vector<Remark> remarks;
};

double checked_level(double level);

Intervals find_intervals(const Model& model, Covariance& covariance, double level);
// Takes a summary that is resolved and standardised.
Intervals find_intervals(const Model& model, Summary summary, double level);

}  // namespace mmnl
