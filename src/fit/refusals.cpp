#include "fit/refusals.h"

#include <algorithm>

#include "attributes/traits.h"
#include "base/host.h"
#include "fit/attribute_diagnostics.h"
#include "fit/diagnostics.h"

namespace mmnl {
namespace {

size_t distinct_respondents(const Panel& panel) {
  return panel.persons() - std::count(panel.weights.begin(), panel.weights.end(), 0);
}

// Proportions sum to 1, give or take their rounding. Other small `times` show when every row counts for
// little, and all together count for less than the prior does.
bool prior_would_decide(const Evidence& evidence, double prior) {
  const Counts& counts = evidence.counts;
  if (counts.heaviest_row >= 1) return false;
  return counts.rows < std::min(1.1, 100 * prior) ||
         (counts.heaviest_row < 0.1 && counts.rows < prior * static_cast<double>(evidence.panel.items));
}

}  // namespace

void refuse_null_summary() {
  throw Error(Fault::null_value, "cannot fit a NULL summary",
              "An aggregate over no rows gives NULL. Check the query's table and its WHERE clause.");
}

void require_usable_rows(const Summary& summary) {
  if (distinct_respondents(summary.panel) == 0) {
    const std::string reasons = skip_reasons(summary.tally);
    const std::string nulls = list_null_values(summary.null_values);
    throw Error(
        Fault::unanswerable,
        concat("the summary has no usable row", reasons.empty() ? "" : "; skipped: ", reasons,
               nulls.empty() ? "" : "; NULL attributes: ", nulls),
        "A usable row compares at least two different items, with no NULL argument but the respondent.");
  }
  require_every_trait(summary);
  if (summary.items.size() < 2 && summary.design.features.empty()) {
    throw Error(
        Fault::unanswerable,
        concat("the rows name only one item, ", quoted_id(summary.items[0]), ", so nothing is compared"),
        "Pass the items that were on offer as shown.");
  }
}

void refuse_spectral_design(const Design& design) {
  if (design.empty()) return;
  const bool has_attributes = !design.features.empty();
  throw Error(
      Fault::unanswerable,
      concat("the spectral method takes no ", has_attributes ? "attributes" : "traits",
             ", but the summary has ", quoted_id((has_attributes ? design.features : design.traits)[0].name)),
      "Use the default method.");
}

const char* lone_answer(const Counts& counts) {
  if (counts.only_single_pairs) return "one pair once";
  return counts.only_single_picks ? "one pick from the same items" : nullptr;
}

size_t most_components(const Evidence& evidence) {
  return lone_answer(evidence.counts) != nullptr ? 1 : distinct_respondents(evidence.panel);
}

void require_answerable(const Evidence& evidence, size_t components, double prior) {
  if (prior_would_decide(evidence, prior)) {
    throw Error(Fault::unanswerable,
                concat("times add up to only ", evidence.counts.rows, ", so the prior would decide the fit"),
                "times counts rows. If it holds proportions, multiply it by the number of people.");
  }
  if (const char* answer = lone_answer(evidence.counts); components > 1 && answer != nullptr) {
    throw Error(
        Fault::unanswerable,
        concat("cannot tell ", components, " components apart when every respondent gave ", answer),
        "Components show only in several answers from one person. Give all of a person's rows the same "
        "respondent id, or use components => 1.");
  }
  if (components > most_components(evidence)) {
    throw Error(Fault::unanswerable,
                concat("cannot fit ", components, " components to ",
                       counted(most_components(evidence), "distinct respondent")),
                "Ask for fewer components, or use components => 0 to choose from the data.");
  }
  constexpr size_t kBytesPerUtility = 200;  // the optimiser's vectors, and the kernel's tables
  const Panel& panel = evidence.panel;
  require_memory(static_cast<double>(kBytesPerUtility * panel.items * (components + 1)),
                 concat("fitting ", counted(components, "component"), " over ", panel.items, " items"));
}

}  // namespace mmnl
