#include "fit/estimate.h"

namespace mmnl {

SearchOptions search_options(size_t components, const FitOptions& options) {
  SearchOptions search{components, options.fixed_prior(), options.seed};
  search.learns_prior = !options.prior;
  return search;
}

Estimate separate_components(Readable& rows, const SearchOptions& options) {
  const bool is_plain = options.components == 1 || !needs_decisive_reading(rows.evidence().counts);
  Panel panel;
  std::optional<Evidence> decisive;
  const auto at_hand = [&](size_t components, double scale) -> const Evidence& {
    const Evidence& sample = rows.at_hand(components, scale);
    return is_plain ? sample : decisive.emplace(panel = decisive_panel(sample.panel));
  };
  Likelihood& likelihood = rows.likelihood({is_plain ? Reading::Kind::plain : Reading::Kind::decisive});
  return maximise_likelihood({likelihood, rows.evidence(), at_hand}, options);
}

Estimate count_draws(Readable& rows, const Estimate& decisive, SearchOptions options) {
  options.starts = {{decisive.mixture, decisive.start}};
  options.learned = decisive.learned;
  options.has_one_optimum = true;
  Likelihood& likelihood = rows.likelihood({Reading::Kind::placed, decisive.mixture});
  Estimate estimate = maximise_likelihood({likelihood, rows.evidence(), {}}, options);
  estimate.mixture.shares = decisive.mixture.shares;
  estimate.mixture.trait_effects = decisive.mixture.trait_effects;
  estimate.converged &= decisive.converged;
  estimate.iterations += decisive.iterations;
  return estimate;
}

}  // namespace mmnl
