#pragma once

#include "model/model.h"
#include "model/parameters.h"

// As model/units.h, for a spread. A direction changes units just as a component does.
namespace mmnl {

// A hierarchical model with its directions in the place of its components, and no ids or traits.
Model directions_of(const Model& model);

// A model over a summary's panel.
struct Aligned {
  // `directions` is directions_of(model), or null if the model has no spread. `sources` is as in
  // mixture_over.
  Aligned(const Model& model, const Model* directions, const Summary& summary, std::span<const Item> sources);

  Parameters means;
  Spread spread;
  std::vector<Item> terms;     // the model's number of each, or kUnseenItem
  std::vector<double> scales;  // how many of the panel's units one of the model's is
};

// A fit's spread, as its model holds it.
Spread spread_in_users_units(const Summary& summary, const Spread& spread,
                             const std::vector<uint32_t>& islands);

// The terms of a summary's panel that are no term of its model, or that count in other terms there.
std::vector<Item> folded_terms(const Summary& summary);

}  // namespace mmnl
