#include "chunks/fit_table.h"

#include "chunks/split_respondents.h"
#include "chunks/table_counts.h"
#include "chunks/table_likelihood.h"
#include "fit/diagnostics.h"
#include "fit/refusals.h"
#include "model/units.h"
#include "summary/lookalikes.h"

namespace mmnl {
namespace {

// Choosing the number of components takes a larger sample than finding them.
SamplePlan plan_first_sample(const Inventory& inventory, const FitOptions& options, size_t most_words) {
  constexpr size_t kUsualComponents = 4;
  constexpr double kScaleToChoose = 10;
  // The other methods do not go on to the rest of the rows, so they take all that they can get.
  if (options.method != Method::likelihood)
    return plan_sample(inventory, 1, HUGE_VAL, options.seed, most_words);
  return options.components == 0 ? plan_sample(inventory, kUsualComponents, kScaleToChoose, options.seed)
                                 : plan_sample(inventory, options.components, 1, options.seed);
}

// A table's rows, with the first sample at hand, or a larger one if the search asks for it.
class RowsInChunks final : public Readable {
 public:
  RowsInChunks(Passes& passes, const Inventory& inventory, const SamplePlan& plan, const Evidence& first,
               const TableCounts& counts)
      : passes_(passes),
        inventory_(inventory),
        plan_(plan),
        first_(first),
        all_(first.panel, counts.counts(), counts.islands()) {}

  [[nodiscard]] const Evidence& evidence() const override { return all_; }
  Likelihood& likelihood(const Reading& reading) override {
    return likelihood_.emplace(passes_, inventory_.items, reading);
  }

  const Evidence& at_hand(size_t components, double scale) override {
    const SamplePlan plan = plan_sample(inventory_, components, scale, plan_.seed);
    if (plan.fraction > plan_.fraction || (plan.is_whole() && !plan_.is_whole())) {
      TableSample larger(inventory_, plan_ = plan);
      passes_.ask("drawing a larger sample", {}, {larger.question()});
      larger_.emplace(panel_ = larger.finish().panel);
    }
    return larger_ ? *larger_ : first_;
  }

 private:
  Passes& passes_;
  const Inventory& inventory_;
  SamplePlan plan_;
  const Evidence& first_;
  Evidence all_;
  std::optional<TableLikelihood> likelihood_;
  Panel panel_;
  std::optional<Evidence> larger_;
};

Summary survey_chunks(Passes& passes, const Inventory& inventory, const SamplePlan& plan,
                      TableCounts& counts) {
  TableSample sample(inventory, plan);
  passes.ask("counting and sampling", inventory.items, {counts.question(), sample.question()});
  Summary summary = sample.finish();
  summary.tally = inventory.tally;
  summary.repeats = inventory.repeats;
  return summary;
}

}  // namespace

Fit fit_table(ChunkTable& table, const FitOptions& options, size_t most_sample_words) {
  Passes passes(table);
  const Inventory inventory = take_inventory(passes, longest_sampled_history());
  if (passes.chunks() == 0) {
    throw Error(Fault::null_value, "cannot fit a table that holds no summary",
                "Check the query that fills it. An aggregate over no rows gives NULL.");
  }
  if (passes.chunks() > 1 && !inventory.respondents_are_apart) {
    refuse_split_respondents(passes, table, inventory.sizes.respondents);
  }

  const SamplePlan plan = plan_first_sample(inventory, options, most_sample_words);
  TableCounts counts(inventory.items.size());
  const Summary sample = survey_chunks(passes, inventory, plan, counts);
  require_usable_rows(sample);
  const Evidence of_sample(sample.panel);
  RowsInChunks rows(passes, inventory, plan, of_sample, counts);
  Fit fit = fit_rows({.at_hand = sample,
                      .evidence_at_hand = of_sample,
                      .people = counts.people(),
                      .one_sided = counts.one_sided_items(),
                      .all = rows},
                     options);
  if (!plan.is_whole() && options.method == Method::hierarchical) {
    fit.remarks.push_back(
        {Remark::Level::notice,
         concat("the hierarchical fit comes from a sample of ", sample.panel.persons(), " respondents"),
         "Its log-likelihood is unknown.",
         "mmnl_memberships and mmnl_log_likelihood take each summary of the table."});
    if (fit.model.report) fit.model.report->log_likelihood.reset();
  } else if (!plan.is_whole() && (options.method == Method::spectral || options.components == 0)) {
    const bool is_spectral = options.method == Method::spectral;
    fit.remarks.push_back({Remark::Level::notice,
                           concat(is_spectral ? "the spectral estimate" : "the number of components",
                                  " comes from a sample of ", sample.panel.persons(), " respondents"),
                           {},
                           is_spectral ? "The default method goes on to fit every row."
                                       : "To look for a component too rare to show in it, pass one more."});
  }
  if (!plan.is_whole() && sample.panel.traits > 0 && !fit.model.spread) {
    // At the optimum, people's memberships average to what their traits alone would give.
    Statistics statistics;
    rows.likelihood({Reading::Kind::decisive})
        .evaluate(mixture_over(at_decisive_scale(fit.model), sample), Order::value, Precision::single,
                  statistics);
    fit.model.mixture.shares = statistics.members;
    fit.model.mixture.normalise_shares();
  }
  // The fit has looked only at the respondents in the sample.
  if (inventory.has_blank_respondent && !has_blank(sample.respondents))
    fit.remarks.push_back(blank_respondent_warning());
  // Another server may have sent figures that pass one by one, and still make no model.
  verify_model(fit.model, Fault::bad_binary);
  return fit;
}

}  // namespace mmnl
