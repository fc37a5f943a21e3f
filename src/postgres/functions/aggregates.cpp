// The aggregates that turn rows into an mmnl_summary.

#include "postgres/functions/types.h"
#include "postgres/glue/aggregate_state.h"
#include "postgres/glue/ids.h"
#include "summary/accumulator.h"
#include "summary/row_builder.h"
#include "summary/summary_format.h"

namespace mmnl::pg {
namespace {

// Scratch space for one row, shared by all groups.
RowBuilder builder;
std::vector<Code> first_list;
std::vector<Code> second_list;
std::vector<double> ratings;

// Where a form's arguments lie. The state is argument 0, and `times`, if given, follows the last.
struct Layout {
  int first;  // 2 after a respondent, else 1
  int last;
  int first_required = first;  // those before it may be NULL
};

// One call of a transition function.
class Step {
 public:
  Step(FunctionCallInfo call, Layout layout)
      : fcinfo(call),
        layout_(layout),
        state_(aggregate_state<Accumulator>(call)),
        readers_(readers_for(call, layout)) {
    if (!PG_ARGISNULL(0)) return;
    state_.items.set_kind(readers_.items.kind());
    state_.respondents.set_kind(readers_.respondents.kind());
  }

  // Runs build(), which leaves a row in `builder`, unless an argument says to skip it. Then adds the row.
  template <class Build>
  Datum add(const Build& build) {
    const auto read_row = [&] {
      const double times = times_of_row(fcinfo, layout_.first_required, layout_.last, state_.tally);
      if (times > 0) build();
      return times;
    };
    const double times = naming_respondent(read_row, [&] { return respondent(); });
    if (times > 0 && builder.count(state_.tally, state_.items)) add_row(times);
    return PointerGetDatum(&state_);
  }

  [[nodiscard]] bool is_anonymous() const {
    return layout_.first == 1 || PG_ARGISNULL(1) || readers_.respondents.is_json_null(PG_GETARG_DATUM(1));
  }

  Code item(int argument) {
    return PG_ARGISNULL(argument) ? kNullCode : readers_.items.code(PG_GETARG_DATUM(argument), state_.items);
  }

  std::vector<Code>& list(const ArrayEntries& entries, std::vector<Code>& codes) {
    check_row_size(entries.size());
    readers_.items.codes(entries, state_.items, codes);
    return codes;
  }
  std::vector<Code>& ranked() {
    return list(ArrayEntries(PG_GETARG_DATUM(layout_.first), "ranked"), first_list);
  }
  std::vector<Code>& shown() {
    return list(ArrayEntries(PG_GETARG_DATUM(layout_.last), "shown"), second_list);
  }

  [[nodiscard]] const IdTable& items() const { return state_.items; }

 private:
  struct Readers {
    IdReader respondents;
    IdReader items;
  };
  static const Readers& readers_for(FunctionCallInfo call, Layout layout) {
    return call_site_state<Readers>(call, [&] { return Readers{{call, 1}, {call, layout.first}}; });
  }

  [[nodiscard]] std::optional<std::string> respondent() const {
    if (is_anonymous()) return std::nullopt;
    return readers_.respondents.text(PG_GETARG_DATUM(1));
  }

  void add_row(double times) {
    if (is_anonymous()) return state_.add(kNullCode, builder.row(), times);
    readers_.respondents.fill_in(PG_GETARG_DATUM(1), state_.respondents,
                                 state_.add_named(builder.row(), times));
  }

  FunctionCallInfo fcinfo;  // NOLINT(readability-identifier-naming): the name that PostgreSQL's macros use
  Layout layout_;
  Accumulator& state_;
  const Readers& readers_;
};

}  // namespace

MMNL_FUNCTION(mmnl_rankings_step) {
  const int ranked = PG_NARGS() == 2 ? 1 : 2;
  Step step(fcinfo, {ranked, ranked});
  return step.add([&] { builder.ranking(step.ranked()); });
}

MMNL_FUNCTION(mmnl_ballots_step) {
  Step step(fcinfo, {2, 2});
  return step.add([&] { builder.ballot(step.ranked()); });
}

MMNL_FUNCTION(mmnl_top_k_step) {
  Step step(fcinfo, {2, 3});
  return step.add([&] { builder.top_k(step.ranked(), step.shown(), step.items()); });
}

MMNL_FUNCTION(mmnl_choices_step) {
  Step step(fcinfo, {2, 3});
  return step.add([&] { builder.best_worst(step.item(2), kNullCode, step.shown(), step.items()); });
}

MMNL_FUNCTION(mmnl_pairs_step) {
  Step step(fcinfo, {2, 3});
  return step.add([&] { builder.pair(step.item(2), step.item(3)); });
}

MMNL_FUNCTION(mmnl_matches_step) {
  Step step(fcinfo, {2, 4});
  return step.add([&] { builder.match(step.item(2), step.item(3), PG_GETARG_FLOAT8(4)); });
}

MMNL_FUNCTION(mmnl_best_worst_step) {
  // Either of best and worst will do.
  Step step(fcinfo, {2, 4, PG_ARGISNULL(2) ? 3 : 4});
  return step.add([&] { builder.best_worst(step.item(2), step.item(3), step.shown(), step.items()); });
}

MMNL_FUNCTION(mmnl_rated_lists_step) {
  Step step(fcinfo, {2, 3});
  return step.add([&] {
    const ArrayEntries listed(PG_GETARG_DATUM(2), "items");
    const ArrayEntries rated(PG_GETARG_DATUM(3), "ratings");
    require_same_length(listed, "items", rated, "ratings");
    std::vector<Code>& items = step.list(listed, first_list);
    rated.read_doubles(ratings, [&](size_t unrated) { items[unrated] = kNullCode; });
    builder.rated_list(items, ratings);
  });
}

MMNL_FUNCTION(mmnl_ratings_step) {
  Step step(fcinfo, {2, 3});
  if (step.is_anonymous()) {
    throw Error(
        Fault::null_value, "mmnl_ratings needs a respondent, but a row's is NULL",
        "A rating says something only beside the same person's others. Leave such rows out, or pass each "
        "person's ratings in one row of mmnl_rated_lists.");
  }
  return step.add([&] { builder.rating(step.item(2), PG_GETARG_FLOAT8(3)); });
}

MMNL_FUNCTION(mmnl_merge_step) { return merge_step<Accumulator>(fcinfo, stored_summary); }

MMNL_FUNCTION(mmnl_summary_serialize) { return serialize_state<Accumulator>(fcinfo); }

MMNL_FUNCTION(mmnl_summary_combine) { return combine_states<Accumulator>(fcinfo); }

MMNL_FUNCTION(mmnl_summary_finish) { return summary_datum(aggregate_state<Accumulator>(fcinfo).finish()); }

}  // namespace mmnl::pg
