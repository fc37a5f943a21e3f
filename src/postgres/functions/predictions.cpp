// Functions that ask a model about a few items or people, often once per row.

#include "postgres/functions/asker.h"
#include "postgres/functions/types.h"
#include "postgres/functions/unknown_items.h"
#include "postgres/glue/ids.h"
#include "postgres/glue/results.h"
#include "predict/recommend.h"
#include "summary/lookalikes.h"

namespace mmnl::pg {
namespace {

// A blank id is like NULL, as in the aggregates, unless the model has such an item.
bool is_missing(Item item, const IdReader& reader, Datum id) {
  return item == kUnseenItem && reader.kind() == IdKind::text && is_blank(reader.text(id));
}

const IdReader& item_reader(FunctionCallInfo fcinfo, int argument) {
  return call_site_state<IdReader>(fcinfo, [&] { return IdReader(fcinfo, argument); });
}

}  // namespace

MMNL_FUNCTION(mmnl_log_likelihood) {
  const Summary summary = resolved_summary(PG_GETARG_DATUM(1));
  return Float8GetDatum(cached_predictor(PG_GETARG_DATUM(0))->log_likelihood(summary));
}

MMNL_FUNCTION(mmnl_score) {
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) PG_RETURN_NULL();
  const Asker asker(PG_GETARG_DATUM(0), fcinfo->args[2]);
  const IdReader& reader = item_reader(fcinfo, 1);
  const Item item = asker.find(reader, PG_GETARG_DATUM(1));
  if (is_missing(item, reader, PG_GETARG_DATUM(1))) PG_RETURN_NULL();
  return Float8GetDatum(asker.predictor().score(item, asker.person()));
}

MMNL_FUNCTION(mmnl_probability) {
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2)) PG_RETURN_NULL();
  const Asker asker(PG_GETARG_DATUM(0), fcinfo->args[3]);
  const IdReader& reader = item_reader(fcinfo, 1);
  const auto [a, b] = asker.find(reader, PG_GETARG_DATUM(1), PG_GETARG_DATUM(2));
  if (is_missing(a, reader, PG_GETARG_DATUM(1)) || is_missing(b, reader, PG_GETARG_DATUM(2)))
    PG_RETURN_NULL();
  if ((a == kUnseenItem || b == kUnseenItem) && unknown_item_is_news())
    name_unknown_item(reader.text(PG_GETARG_DATUM(a == kUnseenItem ? 1 : 2)));
  return Float8GetDatum(asker.predictor().beats(a, b, asker.person()));
}

MMNL_FUNCTION(mmnl_predict) {
  TableResult result(fcinfo);
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) return TableResult::done();
  const Asker asker(PG_GETARG_DATUM(0), fcinfo->args[2]);
  const ArrayEntries entries(PG_GETARG_DATUM(1), "shown");
  constexpr double kBytesPerEntry = 128;
  require_memory(kBytesPerEntry * static_cast<double>(entries.size()), "this prediction");

  const IdReader& reader = item_reader(fcinfo, 1);
  Interner distinct;
  std::vector<Datum> ids;
  std::vector<Item> shown;
  reader.for_each(entries, [&](size_t index, Datum id) {
    poll_at(index);
    const std::string text = reader.text(id);
    const Item item = asker.predictor().index().find(text);
    if (is_missing(item, reader, id) || distinct.intern(text) < ids.size()) return;
    if (item == kUnseenItem && unknown_item_is_news()) name_unknown_item(text);
    ids.push_back(id);
    shown.push_back(item);
  });
  const std::vector<double> probabilities = asker.predictor().picks(shown, asker.person());
  for (size_t place = 0; place < ids.size(); ++place) result.add(Ready{ids[place]}, probabilities[place]);
  return TableResult::done();
}

MMNL_FUNCTION(mmnl_recommend) {
  TableResult result(fcinfo);
  if (PG_ARGISNULL(0)) return TableResult::done();
  // NULL is no limit, as in LIMIT.
  const size_t count = checked_count(PG_ARGISNULL(1) ? INT64_MAX : PG_GETARG_INT64(1), "n",
                                     "It is the number of items to return. Pass NULL for all of them.");
  const Asker asker(PG_GETARG_DATUM(0), fcinfo->args[2]);
  const Predictor& predictor = asker.predictor();
  const Names& ids = predictor.model().items;

  std::vector<bool> excluded(ids.size());
  if (PG_NARGS() > 3 && !PG_ARGISNULL(3)) {
    const IdReader& reader = item_reader(fcinfo, 3);
    reader.for_each(ArrayEntries(PG_GETARG_DATUM(3), "exclude"), [&](size_t index, Datum id) {
      poll_at(index);
      const Item item = asker.find(reader, id);
      if (item != kUnseenItem) excluded[item] = true;
    });
  }
  for (const auto [item, rank] : recommend(predictor, count, asker.person(), excluded))
    result.add(Id{ids[item]}, predictor.score(item, asker.person()), rank);
  return TableResult::done();
}

}  // namespace mmnl::pg
