#pragma once

#include "attributes/named_value.h"
#include "model/model.h"

// What a model says of an alternative or a person that a call describes by name and value. Each throws for a
// name that is missing, unknown or NULL, and for a level that the model has not seen.
namespace mmnl {

// An alternative's utility in each component. `item` may be kUnseenItem. With every value NULL it is (none).
void utilities_with(const Model& model, Item item, NamedValues values, std::span<double> utilities);

// Adds to each component what a match's attributes, a's less b's, add to a's lead in utility.
void add_match_effects(const Model& model, NamedValues values, std::span<double> leads);

// The chance of each component for somebody with these traits.
std::vector<double> membership_with(const Model& model, NamedValues traits);

}  // namespace mmnl
