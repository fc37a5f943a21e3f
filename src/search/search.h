#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "optimise/refinement.h"
#include "summary/evidence.h"

namespace mmnl {

struct SearchOptions {
  size_t components = 1;
  double prior = 1;
  uint64_t seed = 0;
  std::vector<Start> starts = {};  // raced beside the search's own; they may have any number of components
  Effort effort = Effort::thorough;
  // The first of `starts` was the best optimum of similar data. If it still fits, no other start is tried.
  bool warm = false;
  // The first of `starts` has been through a race, and has a component to spare. Only small new ones are
  // tried.
  bool seeks_rare_component = false;
};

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
