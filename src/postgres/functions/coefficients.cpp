#include "model/coefficients.h"

#include "postgres/functions/types.h"
#include "postgres/glue/arguments.h"
#include "postgres/glue/results.h"

namespace mmnl::pg {

MMNL_FUNCTION(mmnl_coefficients) {
  TableResult result(fcinfo);
  if (PG_ARGISNULL(0)) return TableResult::done();
  const Model model = stored_model(PG_GETARG_DATUM(0));
  std::optional<Word> per;
  if (!PG_ARGISNULL(2)) per = checked_per(model, text_argument(PG_GETARG_DATUM(2)));
  for (const Coefficient& row : list_coefficients(model, per)) {
    const Feature& feature = (row.is_trait ? model.design.traits : model.design.features)[row.feature];
    result.add(row.component + 1, std::string_view(row.is_trait ? "trait" : "attribute"),
               std::string_view(feature.name), std::optional<std::string_view>(feature.level), row.value,
               std::nullopt, std::nullopt, std::nullopt, std::nullopt);
  }
  return TableResult::done();
}

}  // namespace mmnl::pg
