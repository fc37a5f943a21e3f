#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/model.h"

namespace mmnl {

// One row of mmnl_coefficients.
struct Coefficient {
  size_t component;
  bool is_trait;
  Word feature;                 // among the model's features, or its traits
  std::optional<double> value;  // unknown for a ratio to 0
  std::optional<double> std_error = {};
  std::optional<double> spread = {};  // across a component's people, in the same units
};

// The feature that `per` names. Throws unless it is one of the model's numbers.
Word checked_per(const Model& model, std::string_view name);

// Component by component, the attributes and then the traits. With `per`, the attributes' are divided by
// minus that feature's.
std::vector<Coefficient> list_coefficients(const Model& model, std::optional<Word> per);

}  // namespace mmnl
