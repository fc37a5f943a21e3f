#pragma once

#include "base/names.h"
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

  bool operator==(const Summary&) const = default;
};

}  // namespace mmnl
