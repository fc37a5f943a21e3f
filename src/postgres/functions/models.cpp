// Functions that read a model whole.

#include "model/scores.h"
#include "model/simulator.h"
#include "postgres/functions/types.h"
#include "postgres/glue/arguments.h"
#include "postgres/glue/results.h"

namespace mmnl::pg {

MMNL_FUNCTION(mmnl_scores) {
  TableResult result(fcinfo);
  if (PG_ARGISNULL(0)) return TableResult::done();
  const Model model = stored_model(PG_GETARG_DATUM(0));
  const Mixture& mixture = model.mixture;
  const std::vector<double> scores = scores_of(mixture);
  for (size_t k = 0; k < mixture.components(); ++k) {
    const std::vector<Ranked> ranking = ranking_of(mixture, k);
    for (size_t place = 0; place < ranking.size(); ++place) {
      const auto [item, rank] = ranking[place];
      const size_t ahead = ranking[std::min(place + 4, ranking.size() - 1)].item;
      __builtin_prefetch(&scores[ahead * mixture.components() + k]);
      __builtin_prefetch(&mixture.utilities[ahead * mixture.components() + k]);
      __builtin_prefetch(model.items[ahead].data());
      const auto appearances =
          model.appearances.empty() ? std::nullopt : std::optional(model.appearances[item]);
      result.add(k + 1, mixture.shares[k], Id{model.items[item]}, scores[item * mixture.components() + k],
                 mixture.utility(item, k), rank, appearances, model.islands[item] + 1);
    }
  }
  return TableResult::done();
}

MMNL_FUNCTION(mmnl_model_info) {
  const Model model = stored_model(PG_GETARG_DATUM(0));
  const auto reported = [&]<class T>(T FitReport::*field) {
    return model.report ? std::optional<T>(*model.report.*field) : std::nullopt;
  };
  return make_record(fcinfo, model.mixture.components(), model.items.size(),
                     reported(&FitReport::respondents), reported(&FitReport::rows_used),
                     reported(&FitReport::rows_skipped), reported(&FitReport::log_likelihood), model.bic(),
                     reported(&FitReport::converged), reported(&FitReport::iterations), model.island_count(),
                     reported(&FitReport::method), reported(&FitReport::start), reported(&FitReport::prior));
}

MMNL_FUNCTION(mmnl_simulate) {
  const Model model = stored_model(PG_GETARG_DATUM(0));
  const int64_t respondents = checked_count(PG_GETARG_INT64(1), "respondents", "It is a number of draws.");
  const int64_t rows_each = checked_count(PG_GETARG_INT32(2), "rows_each", "It is a number of draws.");
  Simulator simulator(model, PG_GETARG_INT32(3), PG_GETARG_INT32(4));
  TableResult result(fcinfo);
  std::vector<std::string_view> ranked;
  for (int64_t respondent = 0; respondent < respondents && rows_each > 0; ++respondent) {
    const size_t component = simulator.draw_respondent();
    for (int64_t row = 0; row < rows_each; ++row) {
      ranked.clear();
      for (const Item item : simulator.draw_ranking()) ranked.push_back(model.items[item]);
      result.add(respondent + 1, component + 1, TextList{ranked});
    }
  }
  return TableResult::done();
}

}  // namespace mmnl::pg
