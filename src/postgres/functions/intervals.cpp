#include "inference/intervals.h"

#include "model/scores.h"
#include "postgres/functions/types.h"
#include "postgres/glue/results.h"

namespace mmnl::pg {

MMNL_FUNCTION(mmnl_intervals) {
  // An id type in third place, such as NULL::bigint, arrives as a NULL level.
  if (PG_ARGISNULL(2)) {
    throw Error(Fault::null_value, "level must not be NULL",
                "To get ids in another type, give the level first: "
                "mmnl_intervals(model, summary, 0.95, NULL::bigint).");
  }
  const double level = checked_level(PG_GETARG_FLOAT8(2));
  TableResult result(fcinfo);
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) return TableResult::done();
  const Model model = stored_model(PG_GETARG_DATUM(0));
  const Intervals intervals = find_intervals(model, resolved_summary(PG_GETARG_DATUM(1)), level);
  for (const Remark& remark : intervals.remarks) emit(remark);
  const Mixture& mixture = model.mixture;
  for (size_t k = 0; k < mixture.components(); ++k) {
    for (const Ranked& ranked : ranking_of(mixture, k)) {
      const Interval& interval = intervals.utilities[ranked.item * mixture.components() + k];
      result.add(k + 1, Id{model.items[ranked.item]}, mixture.utility(ranked.item, k), interval.std_error,
                 interval.low, interval.high, interval.best_rank, interval.worst_rank, mixture.shares[k],
                 intervals.share_errors[k]);
    }
  }
  return TableResult::done();
}

}  // namespace mmnl::pg
