#pragma once

#include <functional>
#include <span>

#include "inference/covariance.h"

namespace mmnl {

// One item's utility less another's.
struct Difference {
  size_t component;
  size_t a;  // places among the items that were asked about
  size_t b;
  double value;
  double std_error;  // infinite between islands
  double margin;     // half the interval's width
};

// Throws if so many items have too many pairs.
void check_compared_count(size_t items);

// Component by component, each of these items of the model against each later one.
void for_each_difference(const Model& model, Covariance& covariance, std::span<const Item> items,
                         double level, const std::function<void(const Difference&)>& visit);

}  // namespace mmnl
