#pragma once

#include <functional>

#include "hierarchical/posterior.h"
#include "kernel/population.h"

namespace mmnl {

// One person, once every component has been tried on them.
struct Placed {
  size_t part;  // parts are runs of persons, and one thread takes a part in order
  bool is_last_of_part;
  size_t person;
  double log_likelihood;
  std::span<const double> membership;
  std::span<const Deviation> deviations;  // from each component
};

using VisitPlaced = std::function<void(const Placed&)>;

// Gives the log-likelihood of a person whom the Posterior has met, in one component.
using Integral = std::function<double(Posterior&, size_t person, size_t component, size_t site_length)>;

// The panel alone decides them, so any number of threads gives the same bits.
size_t parts_of(const Panel& panel);

// One pass over the persons. Returns the log-likelihood, and the derivatives for the shares and traits.
PopulationSums sweep(const Panel& panel, const Parameters& means, const Normals& normals,
                     const Integral& integral, const VisitPlaced& visit);

}  // namespace mmnl
