#pragma once

#include "attributes/named_value.h"
#include "predict/predictor.h"

namespace mmnl {

struct Outcomes {
  double win = 0;
  double draw = 0;
  double loss = 0;
};

// Of a match, for `a`. Without `values`, the sides are equal in every attribute.
Outcomes outcomes_of(const Predictor& predictor, Item a, Item b, const Person& person, NamedValues values);

}  // namespace mmnl
