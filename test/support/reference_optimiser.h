#pragma once

#include "model/mixture.h"
#include "summary/panel.h"

// A plain optimiser that shares no arithmetic with the product's: scalar doubles, one thread, textbook
// L-BFGS. It takes rankings, choices and matches.
namespace mmnl::test {

// The log-likelihood, less prior / 2 times the squared utilities.
double reference_objective(const Panel& panel, const Mixture& mixture, double prior);

// Climbs until four steps together gain less than `tolerance`, relative to the objective.
Mixture reference_optimum(const Panel& panel, const Mixture& start, double prior, double tolerance = 1e-11);

}  // namespace mmnl::test
