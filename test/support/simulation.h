#pragma once

#include <vector>

#include "base/random.h"
#include "model/mixture.h"
#include "summary/panel.h"

namespace mmnl::test {

// Utilities from N(0, spread^2), centred, and shares in proportion to draws from [1, 2].
Mixture random_mixture(size_t items, size_t components, Random& random, double spread = 1);

struct Design {
  size_t respondents;
  size_t rows_each;
  size_t shown;
  Form form = Form::ranking;          // ranking or choice
  std::vector<double> exposure = {};  // how often each item is shown; empty for evenly
};

// Named respondents who answer as `truth` says.
Panel simulate_panel(const Mixture& truth, const Design& design, Random& random);

// Orders the items as a respondent of this component would: by utility plus Gumbel noise.
void rank_items(const Mixture& truth, size_t component, std::span<Item> items, Random& random);

struct Distance {
  double utility_rmse;  // of centred utilities
  double share_error;   // the largest
};

// How far an estimate is from the truth, with each true component matched to its nearest unused estimate.
Distance distance(const Mixture& estimate, const Mixture& truth);

}  // namespace mmnl::test
