#include "inference/intervals.h"

#include "inference/differences.h"
#include "model/scores.h"
#include "postgres/functions/types.h"
#include "postgres/glue/ids.h"
#include "postgres/glue/results.h"
#include "predict/item_index.h"
#include "summary/lookalikes.h"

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
                 intervals.share_errors[k], ranked.rank,
                 model.appearances.empty() ? std::nullopt : std::optional(model.appearances[ranked.item]));
    }
  }
  return TableResult::done();
}

MMNL_FUNCTION(mmnl_differences) {
  const double level = checked_level(DatumGetFloat8(required_argument(fcinfo, 3, "level")));
  TableResult result(fcinfo);
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2)) return TableResult::done();
  const Model model = stored_model(PG_GETARG_DATUM(0));
  const IdReader reader(fcinfo, 2);
  const ArrayEntries entries(PG_GETARG_DATUM(2), "items");
  check_compared_count(entries.size());
  const ItemIndex index(model.items);
  std::vector<Item> items;
  std::vector<Datum> ids;
  reader.for_each(entries, [&](size_t /*place*/, Datum id) {
    const std::string text = reader.text(id);
    const Item item = index.find(text);
    if (item == kUnseenItem && !is_blank(text)) {
      throw Error(Fault::invalid_value, concat("the model has not seen item ", quoted_id(text)),
                  "mmnl_scores lists the items that it has.");
    }
    if (item == kUnseenItem || std::ranges::count(items, item) > 0) return;
    items.push_back(item);
    ids.push_back(id);
  });
  if (items.size() < 2) return TableResult::done();
  const auto covariance = covariance_of(model, resolved_summary(PG_GETARG_DATUM(1)));
  for_each_difference(model, *covariance, items, level, [&](const Difference& row) {
    result.add(row.component + 1, Ready{ids[row.a]}, Ready{ids[row.b]}, row.value, row.std_error,
               row.value - row.margin, row.value + row.margin);
  });
  for (const Remark& remark : covariance->remarks) emit(remark);
  return TableResult::done();
}

}  // namespace mmnl::pg
