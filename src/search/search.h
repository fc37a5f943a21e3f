#pragma once

#include <functional>
#include <optional>
#include <string>

#include "kernel/likelihood.h"
#include "search/multistart.h"

namespace mmnl {

struct Estimate {
  Mixture mixture;
  std::optional<double> log_likelihood;  // if a pass has reached this mixture; to about 7 digits
  bool converged = false;
  size_t iterations = 0;
  std::string start;
  std::optional<Hyperparameters> learned = {};
};

// The rows of a search, wherever they lie.
struct SearchRows {
  Likelihood& likelihood;
  const Evidence& evidence;  // its counts are of all the rows, but its panel may be a sample
  // Rows in memory that hold `scale` times the usual sample for this many components, if there are so many.
  // They last until the next call.
  std::function<const Evidence&(size_t components, double scale)> at_hand;
};

// Finds the best of several starts on a sample, and maximises from it on all the rows.
// docs/how-it-works/method.md states the search in full.
Estimate maximise_likelihood(const SearchRows& rows, const SearchOptions& options);

// For rows that are all in memory, read plainly.
Estimate maximise_likelihood(const Evidence& evidence, const SearchOptions& options);

}  // namespace mmnl
