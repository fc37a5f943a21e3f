// The aggregates that turn rows into an mmnl_summary.

#include "attributes/matches.h"
#include "postgres/functions/types.h"
#include "postgres/glue/aggregate_state.h"
#include "postgres/glue/ids.h"
#include "postgres/glue/named_values.h"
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
  struct Readers {
    IdReader respondents;
    IdReader items;
  };

  Step(FunctionCallInfo call, Layout layout) : Step(call, layout, readers_for(call, layout)) {}
  Step(FunctionCallInfo call, Layout layout, const Readers& readers)
      : fcinfo(call), layout_(layout), state_(aggregate_state<Accumulator>(call)), readers_(readers) {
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
    if (times > 0 && builder.count(state_.tally, state_.items)) add_row(builder.row(), times);
    return PointerGetDatum(&state_);
  }

  // The same for a match that has attributes.
  Datum add_described_match(double times, NamedValueReader& reader) {
    static MatchAttributes attributes;
    const auto read_row = [&]() -> std::optional<Row> {
      const NamedValues values = reader.read(fcinfo->args);
      if (!MatchAttributes::are_usable(values, state_)) return std::nullopt;
      const Code a = item(2);
      builder.match(a, item(3), PG_GETARG_FLOAT8(4));
      if (!builder.count(state_.tally)) return std::nullopt;
      return attributes.attach(builder.row(), a, values, state_);
    };
    if (PG_ARGISNULL(2) || PG_ARGISNULL(3) || PG_ARGISNULL(4) || std::isnan(times)) {
      ++state_.tally.skipped_null;
    } else if (times == 0) {
      ++state_.tally.skipped_zero_times;
    } else if (const std::optional<Row> row = naming_respondent(read_row, [&] { return respondent(); })) {
      add_row(*row, times);
    }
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
  static const Readers& readers_for(FunctionCallInfo call, Layout layout) {
    return call_site_state<Readers>(call, [&] { return Readers{{call, 1}, {call, layout.first}}; });
  }

  [[nodiscard]] std::optional<std::string> respondent() const {
    if (is_anonymous()) return std::nullopt;
    return readers_.respondents.text(PG_GETARG_DATUM(1));
  }

  [[gnu::always_inline]] void add_row(Row row, double times) {
    if (is_anonymous()) return state_.add(kNullCode, row, times);
    readers_.respondents.fill_in(PG_GETARG_DATUM(1), state_.respondents, state_.add_named(row, times));
  }

  FunctionCallInfo fcinfo;  // NOLINT(readability-identifier-naming): the name that PostgreSQL's macros use
  Layout layout_;
  Accumulator& state_;
  const Readers& readers_;
};

// The call site of a match with attributes. Those follow the outcome, and `times` if it is given.
struct DescribedMatches {
  static constexpr int kAfterOutcome = 5;

  explicit DescribedMatches(FunctionCallInfo fcinfo)
      : ids{{fcinfo, 1}, {fcinfo, 2}},
        first(argument_type(fcinfo, kAfterOutcome)),
        has_times((PG_NARGS() - kAfterOutcome) % 2 == 1 && !first.is_text()),
        values(fcinfo, kAfterOutcome + (has_times ? 1 : 0)) {
    if (!has_times || first.is_number()) return;
    throw Error(Fault::wrong_type, concat("times must be a number, not of type ", first.type_name()),
                "After the outcome come times, if any, and then each name and its value.");
  }

  // NaN for NULL.
  [[nodiscard]] double times(FunctionCallInfo fcinfo) const {
    if (!has_times) return 1;
    if (PG_ARGISNULL(kAfterOutcome)) return std::nan("");
    const double given = first.number(PG_GETARG_DATUM(kAfterOutcome));
    check_times(given);
    return given;
  }

  Step::Readers ids;
  ValueReader first;
  bool has_times;
  NamedValueReader values;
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

MMNL_FUNCTION(mmnl_described_matches_step) {
  auto& site = call_site_object<DescribedMatches>(fcinfo, [&] { return DescribedMatches(fcinfo); });
  return Step(fcinfo, {2, 4}, site.ids).add_described_match(site.times(fcinfo), site.values);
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
