// Functions that place every person of a summary, to list or to test what the model says of them.

#include "tastes/individuals.h"

#include "postgres/functions/model_cache.h"
#include "postgres/functions/types.h"
#include "postgres/glue/results.h"
#include "tastes/evaluation.h"

namespace mmnl::pg {
namespace {

// Says so if the summary has people, but no named ones.
bool has_named_respondents(const Summary& summary, const char* wanted) {
  if (summary.panel.named == 0 && summary.panel.persons() > 0) {
    emit({Remark::Level::notice, concat("the summary has no named respondents, so there are no ", wanted), "",
          "Give the aggregate an id as its respondent, such as a row number."});
  }
  return summary.panel.named > 0;
}

}  // namespace

MMNL_FUNCTION(mmnl_memberships) {
  TableResult result(fcinfo);
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) return TableResult::done();
  const Summary summary = resolved_summary(PG_GETARG_DATUM(1));
  if (!has_named_respondents(summary, "memberships")) return TableResult::done();
  const auto predictor = cached_predictor(PG_GETARG_DATUM(0));
  predictor->place(summary, [&](size_t person, std::span<const double> whole) {
    const Membership membership = whole.first(predictor->components());
    const auto likeliest = std::max_element(membership.begin(), membership.end());
    result.add(Id{summary.respondents[person]}, likeliest - membership.begin() + 1, *likeliest, whole);
  });
  return TableResult::done();
}

MMNL_FUNCTION(mmnl_individuals) {
  TableResult result(fcinfo);
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) return TableResult::done();
  const Summary summary = resolved_summary(PG_GETARG_DATUM(1));
  if (!has_named_respondents(summary, "individuals")) return TableResult::done();
  const auto predictor = cached_predictor(PG_GETARG_DATUM(0));
  const Model& model = predictor->model();
  require_few_individuals(model, summary.panel.named);
  using Text = std::optional<std::string_view>;
  predictor->place(summary, [&](size_t person, std::span<const double> membership) {
    size_t term = 0;
    for (const auto [mean, std_error] :
         individual_values(model, Person::split(membership, predictor->components()))) {
      const Id respondent{summary.respondents[person]};
      if (term < model.items.size()) {
        result.add(respondent, model.items[term], std::nullopt, std::nullopt, mean, std_error);
      } else {
        const Feature& feature = model.design.features[term - model.items.size()];
        result.add(respondent, std::nullopt, Text(feature.name), Text(feature.level), mean, std_error);
      }
      ++term;
    }
  });
  return TableResult::done();
}

MMNL_FUNCTION(mmnl_evaluate) {
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) PG_RETURN_NULL();
  const Summary held_out = resolved_summary(PG_GETARG_DATUM(1));
  const std::optional<Summary> known =
      PG_ARGISNULL(2) ? std::nullopt : std::optional(resolved_summary(PG_GETARG_DATUM(2)));
  const HeldOutScores found =
      evaluate_model(*cached_predictor(PG_GETARG_DATUM(0)), held_out, known ? &*known : nullptr);
  return make_record(fcinfo, found.answers, found.log_likelihood, found.hit_rate, found.chance_log_likelihood,
                     found.chance_hit_rate);
}

}  // namespace mmnl::pg
