#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "likelihood/ascent.h"

namespace mmnl {

// A panel with the counts that every fit of it needs.
struct Evidence {
  explicit Evidence(const Panel& rows)
      : panel(rows), census(take_census(rows)), islands(find_islands(rows)) {}
  // The counts of rows that are not in memory, with a sample of them.
  Evidence(const Panel& sample, Census counted, Islands found)
      : panel(sample), census(std::move(counted)), islands(std::move(found)) {}

  const Panel& panel;
  Census census;
  Islands islands;
};

// A mixture to climb from, and what mmnl_info calls it.
struct Start {
  Mixture mixture;
  std::string name;
};

struct SearchOptions {
  enum class Effort {
    thorough,  // the best optimum, converged as tightly as is cheap
    quick,     // a good optimum, converged enough to compare models by
  };

  size_t components = 1;
  double prior = 1;
  uint64_t seed = 0;
  std::vector<Start> starts = {};  // raced beside the search's own; they may have any number of components
  Effort effort = Effort::thorough;
  // The first of `starts` was the best optimum of similar data. If it still fits, no other start is tried.
  bool warm = false;
};

struct Estimate {
  Mixture mixture;
  std::optional<double> log_likelihood;  // if a pass has reached this mixture; to about 7 digits
  bool converged = false;
  size_t iterations = 0;
  std::string start;
};

// Climbs from one start to its optimum. `cost` is that of a pass, as in Totals.
Estimate refine(Likelihood& data, const Objective& objective, size_t cost, Start start,
                SearchOptions::Effort effort = SearchOptions::Effort::thorough);

// Races several starts, on a sample if the panel is large, and climbs from the winner to its optimum.
Estimate maximise_likelihood(const Evidence& evidence, const SearchOptions& options);

// The best start on a sample of `scale` times the usual size.
struct SampledStart {
  Start start;
  bool can_grow = false;        // a larger scale would draw a larger sample
  bool has_rare_items = false;  // of which the sample says next to nothing
};
using StartFinder = std::function<SampledStart(const SearchOptions& options, double scale)>;
StartFinder start_finder(const Evidence& evidence);

// maximise_likelihood for rows that lie anywhere. It reads only the counts of `evidence`.
Estimate maximise_likelihood(Likelihood& data, const Evidence& evidence, const StartFinder& find_start,
                             const SearchOptions& options);

}  // namespace mmnl
