#pragma once

#include "base/names.h"
#include "summary/design.h"
#include "summary/null_values.h"
#include "summary/panel.h"
#include "summary/repeats.h"
#include "summary/tally.h"

namespace mmnl {

// Every distinct answer with its weight: the moments in factored form. Ids, people and rows are in one
// canonical order, so the same rows give the same summary however they arrived.
struct Summary {
  Names items;
  Names respondents;  // of the panel's named persons
  Panel panel;
  Tally tally;
  Repeats repeats;
  bool has_ratings = false;  // rows of Form::rating, which resolve_summary must turn into rankings

  Design design = {};
  NullValues null_values = NullValues();
  // For each respondent and trait: a number, a level's feature, or kUnknown.
  Buffer<double> trait_values = {};
  std::vector<ItemRoles> item_roles = {};  // once the attributes are standardised

  bool operator==(const Summary&) const = default;
};

}  // namespace mmnl
