#pragma once

#include <optional>
#include <vector>

#include "base/error.h"
#include "model/model.h"
#include "search/search.h"

namespace mmnl {

// docs/prior.md says how it was chosen.
inline constexpr double kDefaultPrior = 0.2;

enum class Method { likelihood, spectral };

// The arguments of mmnl_fit, checked.
struct FitOptions {
  size_t components = 0;  // 0: choose from the data
  Method method = Method::likelihood;
  double prior = kDefaultPrior;
  std::optional<Model> previous;
  uint64_t seed = 0;
};

size_t checked_components(int64_t components);
Method checked_method(std::string_view name);
double checked_prior(double prior);

struct Fit {
  Model model;
  std::vector<Remark> remarks;
};

// Takes a summary whose ratings are resolved.
Fit fit_model(const Summary& summary, const FitOptions& options);

// The rows of a fit, wherever they lie. The first two may be of a sample, but with every item and the whole
// tally. The others are of all the rows.
struct FitRows {
  const Summary& at_hand;
  const Evidence& evidence_at_hand;
  double people;
  OneSidedItems one_sided;
  SearchRows all;
};

// Takes rows that require_usable_rows has passed.
Fit fit_rows(const FitRows& rows, const FitOptions& options);

// Rounds the utilities, numbers the components as `previous` did or else by falling share, and completes the
// report.
Model make_model(const Summary& summary, const Evidence& evidence, Estimate estimate,
                 const FitOptions& options);

// The rounding, and the numbering by share, alone. Shares are averaged over the traits of `panel`.
Mixture tidy_mixture(Mixture mixture, const Islands& islands, const Panel& panel = {});

}  // namespace mmnl
