#include "model/coefficients.h"

#include "inference/coefficient_errors.h"
#include "inference/normal.h"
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
  std::vector<Coefficient> rows = list_coefficients(model, per);
  if (!PG_ARGISNULL(1) && !rows.empty()) {
    const auto covariance = covariance_of(model, resolved_summary(PG_GETARG_DATUM(1)));
    add_standard_errors(model, *covariance, per, rows);
    for (const Remark& remark : covariance->remarks) emit(remark);
  }
  const double reach = normal_reach(kUsualLevel);
  for (const Coefficient& row : rows) {
    const auto end = [&](double side) {
      return row.std_error && row.value ? std::optional(*row.value + side * reach * *row.std_error)
                                        : std::nullopt;
    };
    const Feature& feature = (row.is_trait ? model.design.traits : model.design.features)[row.feature];
    result.add(row.component + 1, std::string_view(row.is_trait ? "trait" : "attribute"),
               std::string_view(feature.name), std::optional<std::string_view>(feature.level), row.value,
               row.std_error, end(-1), end(1), row.spread);
  }
  return TableResult::done();
}

}  // namespace mmnl::pg
