// Functions of a summary alone.

#include "postgres/functions/summaries.h"

#include "postgres/functions/types.h"
#include "postgres/glue/ids.h"
#include "postgres/glue/results.h"
#include "summary/counts.h"
#include "summary/resolve.h"
#include "summary/survey_weights.h"
#include "summary/wins.h"

namespace mmnl::pg {

Datum summary_info(FunctionCallInfo fcinfo, const Summary& summary, double respondents) {
  const Tally& tally = summary.tally;
  return make_record(
      fcinfo, summary.items.size() - (null_item_of(summary.items) < summary.items.size() ? 1 : 0),
      respondents, tally.used, tally.skipped(), tally.mended, find_islands(summary.panel).count,
      tally.skipped_null, tally.skipped_zero_times, tally.skipped_self_pair, tally.skipped_nothing_to_compare,
      tally.mended_null_entries, tally.mended_repeated_items);
}

MMNL_FUNCTION(mmnl_summary_info) {
  const Summary summary = resolve_summary(stored_summary(PG_GETARG_DATUM(0)));
  return summary_info(fcinfo, summary, summary.panel.people());
}

MMNL_FUNCTION(mmnl_wins) {
  TableResult result(fcinfo);
  if (PG_ARGISNULL(0)) return TableResult::done();
  const Summary summary = resolve_summary(stored_summary(PG_GETARG_DATUM(0)));
  for (const PairWins& pair : count_wins(summary.panel)) {
    if (summary.items[pair.a] == kNullItem || summary.items[pair.b] == kNullItem) continue;
    result.add(Id{summary.items[pair.a]}, Id{summary.items[pair.b]}, pair.wins_a, pair.wins_b);
  }
  return TableResult::done();
}

MMNL_FUNCTION(mmnl_survey_weights) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const ArrayEntries listed(required_argument(fcinfo, 1, "respondents"), "respondents");
  const ArrayEntries weighted(required_argument(fcinfo, 2, "weights"), "weights");
  require_same_length(listed, "respondents", weighted, "weights");

  // An entry with a NULL gives nobody a weight, which is an error only if that somebody answered.
  std::vector<double> all_weights;
  std::vector<bool> is_null(weighted.size());
  weighted.read_doubles(all_weights, [&](size_t index) { is_null[index] = true; });
  Names respondents;
  std::vector<double> weights;
  const IdReader reader(fcinfo, 1);
  reader.for_each(listed, [&](size_t index, Datum id) {
    poll_at(index);
    if (is_null[index]) return;
    respondents.push_back(reader.text(id));
    weights.push_back(all_weights[index]);
  });

  Summary summary = stored_summary(PG_GETARG_DATUM(0));
  apply_survey_weights(summary, respondents, weights);
  return summary_datum(summary);
}

}  // namespace mmnl::pg
