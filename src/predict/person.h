#pragma once

#include <vector>

#include "predict/membership.h"

namespace mmnl {

// Whom a question is about. Without a personal part, it is anybody with that membership.
struct Person {
  // NOLINTBEGIN(google-explicit-constructor): a membership describes a person
  Person(Membership probabilities, std::span<const double> own = {})
      : membership(probabilities), personal(own) {}
  Person(const std::vector<double>& probabilities) : membership(probabilities) {}
  // NOLINTEND(google-explicit-constructor)

  static Person split(std::span<const double> whole, size_t components) {
    return {whole.first(components), whole.subspan(components)};
  }

  Membership membership;
  std::span<const double> personal;  // as tastes/personal.h lays it out, for the model that is asked
};

// A personal part starts with its model's mark, which is a whole number that no probability could be.
inline bool is_model_mark(double entry) { return entry <= -1e9 && entry >= -1e15; }

}  // namespace mmnl
