#pragma once

#include "plot/plot.h"

namespace mmnl {

class Covariance;

// An SVG with a card for each component: its top items and largest coefficients, each with its 95% interval.
std::string plot_intervals(const Model& model, Covariance& covariance, const PlotOptions& options);

}  // namespace mmnl
