#include "search/search.h"

#include <algorithm>

#include "base/error.h"
#include "base/host.h"
#include "kernel/panel_likelihood.h"
#include "optimise/maximiser.h"
#include "search/sample.h"
#include "search/spare.h"

namespace mmnl {
namespace {

// One component is slow only along a chain, and gets there. Several can creep on for ever.
size_t most_passes(const Layout& layout) { return layout.components == 1 ? 20'000 : 3000; }

// Maximiser::run, with progress reports. It also stops once the objective is above `ceiling`.
bool run_in_view(Maximiser& maximiser, size_t passes, double tolerance, double ceiling = HUGE_VAL) {
  for (const size_t last = maximiser.passes() + passes;
       maximiser.passes() < last && maximiser.point().value <= ceiling;) {
    report_progress(concat("refining, pass ", maximiser.passes()));
    if (maximiser.run(1, tolerance)) return true;
  }
  return false;
}

class Search {
 public:
  Search(const SearchRows& rows, const SearchOptions& options)
      : rows_(rows),
        options_(options),
        layout_(layout_of(rows.evidence.panel, options.components)),
        tolerance_(options.effort.nats(layout_)) {}

  Estimate run() {
    const bool can_continue =
        !options_.starts.empty() && options_.starts.front().parameters.layout == layout_;
    if (can_continue && (options_.warm || layout_.components == 1) && still_fits()) return finish();
    // A spare component may stand where the sample was too small to show a rare one.
    constexpr double kGrowth = 12;
    if (refine_best_start(1) && has_spare()) {
      options_.starts = {{maximiser_->point().parameters, start_}};
      refine_best_start(kGrowth);
    }
    return finish();
  }

 private:
  void start_at(Start start, double prior) {
    maximiser_.reset();
    maximiser_.emplace(Objective(rows_.likelihood, Prior(prior, rows_.evidence.islands)),
                       rows_.evidence.counts.rows, std::move(start.parameters));
    start_ = std::move(start.name);
  }

  [[nodiscard]] bool has_spare() const {
    return has_spare_component(maximiser_->objective(), maximiser_->point().parameters);
  }

  // On a fresh sample of the same population, an optimum gains about 1 for each parameter. More than twice
  // that means that tastes have moved, and then it may no longer lead to the best.
  bool still_fits() {
    start_at(options_.starts.front(), options_.prior);
    const double ceiling = layout_.components == 1
                               ? HUGE_VAL
                               : maximiser_->point().value + 2 * static_cast<double>(layout_.size());
    converged_ = run_in_view(*maximiser_, most_passes(layout_), tolerance_, ceiling);
    return maximiser_->point().value <= ceiling && !has_spare();
  }

  // Says whether the sample left out some rows.
  bool refine_best_start(double scale) {
    const Sample sample(rows_.at_hand(layout_.components, scale), layout_.components, scale, options_.seed);
    const Evidence& part = sample.evidence();
    const bool is_partial = part.counts.entries < rows_.evidence.counts.entries;
    Start best =
        layout_.components == 1 ? only_start(part, is_partial) : best_on(sample, is_partial || scale > 1);
    best.parameters = sample.widen(best.parameters);
    // Under a weak prior, a rare item at once fits the few people who saw it, and then holds them in
    // whichever component they started in. A few passes under a firm prior let them settle first.
    constexpr double kFirmPrior = 1;
    if (layout_.components > 1 && part.panel.items < layout_.items && options_.prior < kFirmPrior) {
      start_at(best, kFirmPrior);
      run_in_view(*maximiser_, 8, tolerance_);
      best.parameters = maximiser_->point().parameters;
    }
    start_at(std::move(best), options_.prior);
    // What is left for a spare component to gain is noise.
    converged_ = run_in_view(*maximiser_, most_passes(layout_), kQuickEffort.nats(layout_));
    if (!has_spare()) converged_ = run_in_view(*maximiser_, most_passes(layout_), tolerance_);
    return is_partial;
  }

  // One component has one optimum. Each step that a sample takes towards it saves a pass over all the rows.
  [[nodiscard]] Start only_start(const Evidence& part, bool is_partial) const {
    Parameters zero(layout_of(part.panel, 1));
    if (!is_partial) return {std::move(zero), "zero"};
    return {maximise_likelihood(part, {1, options_.prior, options_.seed, {}, kQuickEffort}).mixture, "zero"};
  }

  [[nodiscard]] Start best_on(const Sample& sample, bool is_rough) const {
    SearchOptions options = options_;
    for (Start& start : options.starts) start.parameters = sample.narrow(start.parameters);
    // Neither a sample nor a spare component can rank optima that differ by less than noise gains, so
    // they get a fifth of the budget.
    if (is_rough) options.effort.budget /= 5;
    const Layout layout = layout_of(sample.evidence().panel, layout_.components);
    const double resolution =
        is_rough ? static_cast<double>(layout.rows()) / 2 : std::max(0.1, 10 * options.effort.nats(layout));
    return best_of_starts(sample.evidence(), options, resolution);
  }

  // Where a tenth of the budget buys enough passes, goes on to the last digits.
  Estimate finish() {
    const double cost = static_cast<double>(rows_.evidence.counts.cost + 10 * layout_.size());
    const auto affordable = static_cast<size_t>(options_.effort.budget / 10 / cost);
    if (affordable >= 10) {
      maximiser_->use_full_precision();
      const bool is_single = layout_.components == 1;
      converged_ |=
          run_in_view(*maximiser_, std::min(affordable * (is_single ? 10 : 1), most_passes(layout_)),
                      tolerance_ * (is_single ? 1e-20 : 1e-8));
    }
    const Point& point = maximiser_->point();
    return {point.parameters.mixture(), point.log_likelihood, converged_ && !maximiser_->has_met_limit(),
            maximiser_->steps(), start_};
  }

  const SearchRows& rows_;
  SearchOptions options_;
  Layout layout_;
  double tolerance_;
  std::optional<Maximiser> maximiser_;
  std::string start_;
  bool converged_ = false;
};

}  // namespace

Estimate maximise_likelihood(const SearchRows& rows, const SearchOptions& options) {
  return Search(rows, options).run();
}

SearchRows rows_in_memory(Likelihood& likelihood, const Evidence& evidence) {
  return {likelihood, evidence, [&evidence](size_t, double) -> const Evidence& { return evidence; }};
}

Estimate maximise_likelihood(const Evidence& evidence, const SearchOptions& options) {
  PanelLikelihood likelihood(evidence.panel);
  return maximise_likelihood(rows_in_memory(likelihood, evidence), options);
}

}  // namespace mmnl
