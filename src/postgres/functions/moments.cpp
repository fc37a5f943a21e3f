// The type mmnl_moments, its aggregates, and the functions that take it. The first two are declared with
// their kin, in types.sql and aggregates.sql.

#include "fit/fit_moments.h"
#include "moments/moment_accumulator.h"
#include "postgres/functions/fit.h"
#include "postgres/functions/fit_cache.h"
#include "postgres/functions/summaries.h"
#include "postgres/functions/types.h"
#include "postgres/glue/aggregate_state.h"
#include "postgres/glue/ids.h"
#include "summary/row_builder.h"

namespace mmnl::pg {
namespace {

// Scratch space for one row, shared by all groups.
RowBuilder moment_builder;
std::array<std::vector<Code>, 2> lists;

MomentSummary stored_moments(Datum datum) { return read_moments(Detoasted(datum).bytes()); }

void verify_moments_value(Bytes value) { verify_encoding(verify_moments(value).items); }

// One call of a transition function whose arguments are this many arrays of ids, and perhaps `times`. Unless
// the row is skipped, it calls add(state, times, read), where read(entries, list) gives an array's codes.
template <class Add>
Datum step(FunctionCallInfo fcinfo, int arrays, const Add& add) {
  auto& state = aggregate_state<MomentAccumulator>(fcinfo);
  const auto& reader = call_site_state<IdReader>(fcinfo, [&] { return IdReader(fcinfo, 1); });
  if (PG_ARGISNULL(0)) state.items.set_kind(reader.kind());
  const auto read = [&](const ArrayEntries& entries, size_t list) -> const std::vector<Code>& {
    check_row_size(entries.size());
    reader.codes(entries, state.items, lists[list]);
    return lists[list];
  };
  if (const double times = times_of_row(fcinfo, 1, arrays, state.tally); times > 0) add(state, times, read);
  return PointerGetDatum(&state);
}

}  // namespace

MMNL_FUNCTION(mmnl_moments_in) { return base64_input(fcinfo, "mmnl_moments", verify_moments_value); }

MMNL_FUNCTION(mmnl_moments_recv) { return binary_input(fcinfo, verify_moments_value); }

MMNL_FUNCTION(mmnl_moments_rankings_step) {
  return step(fcinfo, 1, [&](MomentAccumulator& state, double times, const auto& read) {
    moment_builder.ranking(read(ArrayEntries(PG_GETARG_DATUM(1), "ranked"), 0));
    if (moment_builder.count(state.tally, state.items))
      state.add_ranking(moment_builder.row().items(), times);
  });
}

MMNL_FUNCTION(mmnl_moments_pairs_step) {
  return step(fcinfo, 2, [&](MomentAccumulator& state, double times, const auto& read) {
    const ArrayEntries winners(PG_GETARG_DATUM(1), "winners");
    const ArrayEntries losers(PG_GETARG_DATUM(2), "losers");
    require_same_length(winners, "winners", losers, "losers");
    state.add_pairs(read(winners, 0), read(losers, 1), times);
  });
}

MMNL_FUNCTION(mmnl_moments_merge_step) { return merge_step<MomentAccumulator>(fcinfo, stored_moments); }

MMNL_FUNCTION(mmnl_moments_serialize) { return serialize_state<MomentAccumulator>(fcinfo); }

MMNL_FUNCTION(mmnl_moments_combine) { return combine_states<MomentAccumulator>(fcinfo); }

MMNL_FUNCTION(mmnl_moments_finish) {
  const MomentSummary moments = aggregate_state<MomentAccumulator>(fcinfo).finish();
  return make_varlena([&](const Allocate& allocate) { write_moments(moments, allocate); });
}

MMNL_FUNCTION(mmnl_moments_info) {
  const MomentSummary moments = stored_moments(PG_GETARG_DATUM(0));
  return summary_info(fcinfo, moments.outcomes(), respondents_in(moments.sums.total()));
}

MMNL_FUNCTION(mmnl_moments_fit) {
  return fit_unless_repeated(fcinfo, kMomentsFormat, [&] {
    FitOptions options = fit_options(fcinfo);
    if (PG_ARGISNULL(2)) options.method = Method::spectral;
    return fit_model(stored_moments(PG_GETARG_DATUM(0)), options);
  });
}

}  // namespace mmnl::pg
