#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/names.h"
#include "model/hyperparameters.h"
#include "model/mixture.h"
#include "model/spread.h"
#include "summary/summary.h"

namespace mmnl {

// An item that the model has not seen. It has utility 0 and score 0.
inline constexpr Item kUnseenItem = UINT32_MAX;

// How a model was fitted.
struct FitReport {
  double respondents = 0;
  uint64_t rows_used = 0;
  uint64_t rows_skipped = 0;
  std::optional<double> log_likelihood;  // unknown without the rows
  double prior = 0;
  bool converged = false;
  uint64_t iterations = 0;
  std::string method;
  std::string start;
  double design_effect = 1;  // Kish's: how many times the survey weights inflate a variance
  std::optional<Hyperparameters> learned = {};  // then `prior` only sums them up

  bool operator==(const FitReport&) const = default;
};

// Where there were draws, what places people in several components: the utilities and coefficients that their
// decisive answers alone would have.
struct DecisiveScale {
  std::vector<double> utilities;
  std::vector<double> coefficients;
  std::optional<Hyperparameters> learned;

  bool operator==(const DecisiveScale&) const = default;
};

// A mixture with its items' ids. Utilities average 0 in each component. A model written by hand has no
// appearances and no report, and is one island. Unlike a fit's mixture, it is in the user's units: units.h.
struct Model {
  Names items;
  Mixture mixture;
  std::vector<uint32_t> islands;  // of each item, from 0
  std::vector<double> appearances;
  std::optional<FitReport> report;

  // The utilities include the effects of design.item_attributes, whose centres are an unseen item's values.
  Design design = {};
  std::vector<double> central_shares = {};  // with traits: those of somebody at their centres
  bool counts_from_null = false;  // the utilities are measured from a NULL item's, and need not average 0
  std::optional<DecisiveScale> decisive = {};
  double draw_rate = 0;  // the probability of a draw between equals: draws.h
  // In a hierarchical model. A number's own variance acts on its distance from its centre.
  std::optional<Spread> spread = {};

  [[nodiscard]] size_t island_count() const;
  [[nodiscard]] std::optional<double> bic() const;

  bool operator==(const Model&) const = default;
};

// Shares sum to 1, and utilities average 0, within these margins for rounding. Input keeps such bits as they
// are.
inline constexpr double kShareMargin = 1e-12;
inline constexpr double kCentreMargin = 1e-10;

// Leaves room to multiply by any value, and to add up.
inline constexpr double kMaxCoefficient = 1e200;

// The model with those in place of its own, if it has them.
Model at_decisive_scale(Model model);

double mean_utility(const Mixture& mixture, size_t component);

// Throws `fault` unless every later use of a model from outside is safe.
void verify_model(const Model& model, Fault fault);

}  // namespace mmnl
