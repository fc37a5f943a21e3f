#include "predict/outcomes.h"

#include "postgres/functions/asker.h"
#include "postgres/functions/unknown_items.h"
#include "postgres/glue/named_values.h"
#include "postgres/glue/results.h"
#include "summary/lookalikes.h"

namespace mmnl::pg {
namespace {

struct MatchReader {
  IdReader ids;
  std::optional<NamedValueReader> values;
};

}  // namespace

MMNL_FUNCTION(mmnl_outcomes) {
  constexpr int kFirstName = 4;
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2)) PG_RETURN_NULL();
  auto& reader = call_site_object<MatchReader>(fcinfo, [&] {
    return MatchReader{IdReader(fcinfo, 1), PG_NARGS() > kFirstName
                                                ? std::make_optional<NamedValueReader>(fcinfo, kFirstName)
                                                : std::nullopt};
  });
  const Asker asker(PG_GETARG_DATUM(0), fcinfo->args[3]);
  const auto sides = asker.find(reader.ids, PG_GETARG_DATUM(1), PG_GETARG_DATUM(2));
  for (int side = 0; side < 2; ++side) {
    if (sides[side] != kUnseenItem) continue;
    const std::string id = reader.ids.text(PG_GETARG_DATUM(1 + side));
    if (is_blank(id)) PG_RETURN_NULL();
    if (unknown_item_is_news()) name_unknown_item(id);
  }
  const Outcomes outcomes = outcomes_of(asker.predictor(), sides[0], sides[1], asker.person(),
                                        reader.values ? reader.values->read(fcinfo->args) : NamedValues());
  return make_record(fcinfo, outcomes.win, outcomes.draw, outcomes.loss);
}

}  // namespace mmnl::pg
