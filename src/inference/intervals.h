#pragma once

#include <vector>

#include "base/error.h"
#include "model/model.h"

namespace mmnl {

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

// Takes a summary whose ratings are resolved.
Intervals find_intervals(const Model& model, Summary summary, double level);

}  // namespace mmnl
