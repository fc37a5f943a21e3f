#pragma once

#include "summary/summary.h"

namespace mmnl {

// A weighted mean and the squares around it, by the updates of Chan, Golub and LeVeque (1979).
struct MeanAndSquares {
  double weight = 0;
  double mean = 0;
  double squares = 0;

  void operator+=(const MeanAndSquares& other) {
    if (other.weight <= 0) return;
    const double gap = other.mean - mean;
    const double share = other.weight / (weight + other.weight);
    squares += other.squares + gap * gap * weight * share;
    mean += gap * share;
    weight += other.weight;
  }
};

// How one number varies.
struct NumberSums {
  MeanAndSquares tasks;        // of each task's mean
  MeanAndSquares beside_none;  // the same, where (none) was on offer
  double within = 0;           // squares around each task's mean
  double freedom = 0;          // their degrees of freedom
};

// The part of the measures whose rounding depends on the order in which parts are added.
struct FeatureSums {
  std::vector<NumberSums> features;
  std::vector<MeanAndSquares> traits;  // a level has only a weight

  void operator+=(const FeatureSums& other);
};

// Where the one value of an item must lie, given the rounding of each row that names it.
struct ValueRange {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  // False if no value fits both.
  bool narrow(const ValueRange& other) {
    low = std::max(low, other.low);
    high = std::min(high, other.high);
    return low <= high;
  }
};

// What the rows say of their items.
struct ItemMeasures {
  std::vector<ItemRoles> roles;
  // For each attribute, each item's value; empty if it varies within some item.
  std::vector<std::vector<ValueRange>> ranges;

  void operator+=(const ItemMeasures& other);
};

// All that standardising needs to know of some stored rows.
struct Measures {
  FeatureSums sums;
  ItemMeasures items;
};

Measures measure_attributes(const Summary& summary);

// Completes a design that has only the names: its centres, its spreads, and its items' own attributes.
Design measured_design(Design design, const Measures& measures);

}  // namespace mmnl
