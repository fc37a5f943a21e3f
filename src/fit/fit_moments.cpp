#include "fit/fit_moments.h"

#include <algorithm>

#include "fit/diagnostics.h"
#include "fit/refusals.h"
#include "spectral/spectral.h"

namespace mmnl {

Fit fit_model(const MomentSummary& moments, const FitOptions& options) {
  if (options.method != Method::spectral) {
    throw Error(Fault::invalid_value,
                concat("method => '", name_of(options.method),
                       "' needs the answers, which mmnl_moments does not keep"),
                "Leave method out, or fit a summary from an aggregate such as mmnl_rankings.");
  }
  const MomentSums& sums = moments.sums;
  const double respondents = respondents_in(sums.total());
  if (respondents == 0 && moments.tally.used > 0) {
    throw Error(Fault::unanswerable, "times are so small that the moments hold nothing",
                "times counts rows, to six decimal places. Scale it up.");
  }
  // The first moments tell the islands and the one-sided items, as they would for a summary.
  const Summary outcomes = moments.outcomes();
  require_usable_rows(outcomes);
  Evidence evidence(outcomes.panel);
  Counts& counts = evidence.counts;
  counts.rows = respondents;
  counts.heaviest_row = respondents / static_cast<double>(std::max<uint64_t>(moments.tally.used, 1));
  for (Item item = 0; item < sums.items(); ++item)
    counts.appearances[item] = respondents_in(sums.appearances_of(item));
  require_answerable(evidence, 1, options.fixed_prior());

  const size_t components =
      options.components > 0 ? options.components : clear_components(sums, options.seed);
  Estimate estimate{
      spectral_fit(sums, components, options.fixed_prior(), options.seed), {}, true, 0, "spectral"};
  RowsInMemory rows(evidence);
  Fit fit{make_model(outcomes, rows, outcomes.panel.people(), std::move(estimate), options), {}};
  fit.model.report->respondents = respondents;
  fit.model.report->log_likelihood.reset();
  if (options.components == 0) {
    fit.remarks.push_back({Remark::Level::notice,
                           concat("chose ", counted(components, "component"),
                                  ", as many as the moments show clear of their noise"),
                           {},
                           "Pass components to choose for yourself."});
  }
  remark_on_rows(outcomes, fit.remarks);
  remark_on_items(moments.items, evidence.islands, find_one_sided_items(outcomes.panel), fit.remarks);
  remark_on_components(fit.model, fit.remarks);
  remark_on_numbers(fit.model, outcomes, options.previous, fit.remarks);
  return fit;
}

}  // namespace mmnl
