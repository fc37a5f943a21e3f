#pragma once

#include <vector>

#include "model/model.h"
#include "predict/person.h"

namespace mmnl {

inline constexpr size_t kMaxIndividualRows = 20'000'000;

// Throws if so many people have too many rows under the model.
void require_few_individuals(const Model& model, size_t people);

// One person's utility or coefficient, and its standard deviation given their rows and the model.
struct IndividualValue {
  double mean;
  double std_error;
};

// For each of the model's items, and then for each of its features.
std::vector<IndividualValue> individual_values(const Model& model, const Person& person);

}  // namespace mmnl
