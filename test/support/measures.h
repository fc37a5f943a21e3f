#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/fit.h"
#include "inference/intervals.h"
#include "support/summaries.h"

// What the tests and the studies of the default fit measure.
namespace mmnl::test {

inline Fit default_fit(const Summary& summary, size_t components = 0, uint64_t seed = 0) {
  return fit_model(summary, {components, Method::likelihood, std::nullopt, std::nullopt, seed});
}

// Of centred utilities.
inline double spread_of(const Mixture& mixture) {
  const std::vector<double>& all = mixture.utilities;
  return std::sqrt(std::inner_product(all.begin(), all.end(), all.begin(), 0.0) /
                   static_cast<double>(all.size()));
}

// The part of the true utilities inside their 95% intervals. Both mixtures go by falling share.
inline double coverage_of(const Model& model, const Summary& summary, const Mixture& truth) {
  const Intervals intervals = find_intervals(model, summary, 0.95);
  double covered = 0;
  for (size_t cell = 0; cell < truth.utilities.size(); ++cell) {
    const Interval& interval = intervals.utilities[cell];
    covered += interval.low <= truth.utilities[cell] && truth.utilities[cell] <= interval.high ? 1 : 0;
  }
  return covered / static_cast<double>(truth.utilities.size());
}

// How far the search ends below a fit that starts at the truth, under a fixed prior.
inline double gap_from_truth(const Panel& panel, const Mixture& truth, uint64_t seed) {
  constexpr double kPrior = 1;
  const Evidence evidence(panel);
  const auto objective = [&](const SearchOptions& options) {
    const Mixture found = maximise_likelihood(evidence, options).mixture;
    return log_likelihood(panel, found) -
           kPrior / 2 * std::pow(spread_of(found), 2) * static_cast<double>(found.utilities.size());
  };
  SearchOptions from_truth{truth.components(), kPrior, 0, {{truth, "truth"}}};
  from_truth.has_one_optimum = true;
  return objective(from_truth) - objective({truth.components(), kPrior, seed});
}

inline bool mentions(const Fit& fit, std::string_view words) {
  return std::ranges::any_of(
      fit.remarks, [&](const Remark& remark) { return remark.message.find(words) != std::string::npos; });
}

}  // namespace mmnl::test
