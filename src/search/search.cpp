#include "search/search.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/host.h"
#include "kernel/panel_likelihood.h"
#include "optimise/maximiser.h"
#include "search/sample.h"
#include "search/spare.h"
#include "search/stitch.h"

namespace mmnl {
namespace {

// One component is slow only along a chain, and gets there. Several can creep on for ever.
size_t most_passes(const Layout& layout) { return layout.components == 1 ? 20'000 : 3000; }

// Maximiser::run, with progress reports. It also stops once the objective is above `ceiling`.
bool run_in_view(Maximiser& maximiser, size_t passes, double tolerance, double ceiling = HUGE_VAL) {
  for (const size_t last = std::max<size_t>(1, maximiser.passes()) + passes; !maximiser.run(0, tolerance);) {
    if (maximiser.passes() >= last || maximiser.point().value > ceiling) return false;
    report_progress(concat("refining, pass ", maximiser.passes()));
    if (maximiser.run(1, tolerance)) break;
  }
  return true;
}

class Search {
 public:
  Search(const SearchRows& rows, const SearchOptions& options)
      : rows_(rows),
        options_(options),
        layout_(layout_of(rows.evidence.panel, options.components)),
        tolerance_(options.effort.nats(layout_)),
        learns_prior_(options.learns_prior && can_learn_prior(rows.evidence.islands)) {}

  Estimate run() {
    const bool can_continue =
        !options_.starts.empty() && options_.starts.front().parameters.layout == layout_;
    if (can_continue && (options_.warm || has_one_optimum()) && still_fits()) return finish();
    // A spare component may stand where the sample was too small to show a rare one, or where the prior
    // was too weak to keep it from fitting noise.
    constexpr double kGrowth = 12;
    options_.learned.reset();
    if ((refine_best_start(1) || learns_prior_) && has_spare()) {
      options_.learned = maximiser_->objective().prior.learned();
      options_.starts = {{maximiser_->point().parameters, start_}};
      refine_best_start(kGrowth);
    }
    return finish();
  }

 private:
  void start_at(Start start, Prior prior) {
    if (options_.learned) prior.adapt_to(start.parameters);
    maximiser_.reset();
    maximiser_.emplace(Objective(rows_.likelihood, std::move(prior)), rows_.evidence.counts.rows,
                       std::move(start.parameters), &weak_);
    start_ = std::move(start.name);
  }

  [[nodiscard]] Prior first_prior(double precision) const {
    if (learns_prior_ && options_.learned) return {precision, options_.learned, rows_.evidence};
    const Prior fixed(precision, rows_.evidence.islands);
    return learns_prior_ ? fixed.ready_to_learn(rows_.evidence, layout_.components) : fixed;
  }

  // Maximises, in turn with learning the prior, until the one has under `tolerance` to gain and the other
  // under `enough`.
  bool converge(size_t passes, double tolerance, double enough) {
    if (!maximiser_->objective().prior.learned()) return run_in_view(*maximiser_, passes, tolerance);
    constexpr size_t kMostRounds = 50;
    const size_t last = maximiser_->passes() + passes;
    for (size_t round = 0; round < kMostRounds && maximiser_->passes() < last; ++round) {
      Prior prior = maximiser_->objective().prior;
      const Point& point = maximiser_->point();
      const double gain = prior.learn(point.parameters, point.gradient, maximiser_->objective().statistics());
      if (gain < enough && run_in_view(*maximiser_, 0, tolerance)) return true;
      if (gain >= enough) maximiser_->use_prior(std::move(prior));
      run_in_view(*maximiser_, last - maximiser_->passes(), std::max(tolerance, gain / 30));
    }
    return run_in_view(*maximiser_, last - std::min(last, maximiser_->passes()), tolerance);
  }

  [[nodiscard]] bool has_one_optimum() const { return layout_.components == 1 || options_.has_one_optimum; }

  [[nodiscard]] bool has_spare() const {
    return !has_one_optimum() && has_spare_component(maximiser_->objective(), maximiser_->point().parameters);
  }

  // On a fresh sample of the same population, an optimum gains about 1 for each parameter. More than twice
  // that means that tastes have moved, and then it may no longer lead to the best.
  bool still_fits() {
    start_at(options_.starts.front(), first_prior(options_.prior));
    maximiser_->run(0, tolerance_);
    const double ceiling =
        has_one_optimum() ? HUGE_VAL : maximiser_->point().value + 2 * static_cast<double>(layout_.size());
    converged_ = run_in_view(*maximiser_, most_passes(layout_), tolerance_, ceiling);
    if (maximiser_->point().value > ceiling || has_spare()) return false;
    converged_ = converge(most_passes(layout_), tolerance_, tolerance_);
    return true;
  }

  // Says whether the sample left out some rows or items.
  bool refine_best_start(double scale) {
    const Evidence& at_hand = rows_.at_hand(layout_.components, scale);
    const bool is_all_at_hand = rows_.evidence.panel.persons() >= rows_.evidence.counts.persons;
    const Sample sample(at_hand, layout_.components, scale, options_.seed);
    const Evidence& part = sample.evidence();
    const bool is_partial = part.counts.persons < at_hand.counts.persons ||
                            part.panel.items < at_hand.panel.items || !is_all_at_hand;
    Start best =
        layout_.components == 1 ? only_start(part, is_partial) : best_on(sample, is_partial || scale > 1);
    best.parameters = sample.widen(best.parameters);
    if (layout_.components > 1 && has_regions(sample.glimpse(), layout_.components))
      try_stitching(at_hand, best);
    // Under a weak prior, a rare item at once fits the few people who saw it, and then holds them in
    // whichever component they started in. A few passes under a firm prior let them settle first.
    constexpr double kFirmPrior = 1;
    const bool has_rare_items = layout_.components > 1 && part.panel.items < layout_.items;
    start_at(std::move(best),
             first_prior(has_rare_items ? std::max(kFirmPrior, options_.prior) : options_.prior));
    const double rough = kQuickEffort.nats(layout_);
    if (has_rare_items) {
      run_in_view(*maximiser_, learns_prior_ ? 3 : 8, tolerance_);
      if (!learns_prior_) maximiser_->use_prior(first_prior(options_.prior));
    } else {
      constexpr size_t kFirstPasses = 10;
      constexpr size_t kPassesForTrend = 300;
      run_in_view(*maximiser_, kFirstPasses, rough);
      if (may_have_trend()) run_in_view(*maximiser_, kPassesForTrend, tolerance_);
    }
    // What is left for a spare component to gain is noise.
    converged_ = converge(most_passes(layout_), rough, tolerance_);
    if (!has_spare()) converged_ = converge(most_passes(layout_), tolerance_, tolerance_);
    return is_partial;
  }

  // A trend along a ladder takes many passes to show, and must show before the prior is learned. Items that
  // measurably differ from their neighbours, whatever those are, have none.
  [[nodiscard]] bool may_have_trend() const {
    Prior prior = maximiser_->objective().prior;
    if (prior.hyperparameters(1).neighbours == 0) return false;
    const Statistics& data = maximiser_->objective().statistics();
    prior.learn(maximiser_->point().parameters, maximiser_->point().gradient, data);
    const std::span diagonal = layout_.part(data.diagonal, Block::utilities);
    const double per_item =
        std::reduce(diagonal.begin(), diagonal.end()) / static_cast<double>(layout_.items);
    return prior.learned()->neighbours > 0.5 || prior.learned()->precision > per_item;
  }

  void try_stitching(const Evidence& at_hand, Start& best) const {
    const std::optional<Parameters> stitched = stitch_regions(at_hand.panel, best.parameters, options_);
    if (!stitched) return;
    const auto refined = [&](const Parameters& start) {
      PanelLikelihood data(at_hand.panel);
      Maximiser maximiser({data, {options_.prior, at_hand.islands}}, at_hand.counts.rows, start);
      run_in_view(maximiser, 30, 10 * tolerance_);
      return maximiser.point();
    };
    const Point whole = refined(best.parameters);
    const Point joined = refined(*stitched);
    best = joined.value > whole.value ? Start{joined.parameters, "stitched"}
                                      : Start{whole.parameters, best.name};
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
    return best_of_starts(sample.evidence(), sample.glimpse(),
                          {options.prior, options.learned, sample.evidence()}, options, resolution);
  }

  // Where a tenth of the budget buys enough passes, goes further. The last digits take doubles, and matter
  // most where there is one optimum, and for attributes, whose units must leave no trace.
  Estimate finish() {
    const auto cost = static_cast<double>(rows_.evidence.counts.cost + 10 * layout_.size());
    const auto affordable = static_cast<size_t>(options_.effort.budget / 10 / cost);
    const bool is_single = layout_.components == 1;
    const size_t passes =
        is_single ? std::min(10 * affordable, most_passes(layout_)) : std::min<size_t>(affordable, 200);
    if (affordable >= (is_single || layout_.features > 0 ? 10 : 300)) {
      maximiser_->use_full_precision();
      converge(passes / 2, tolerance_ * 1e-5, tolerance_ * 1e-4);
      converged_ |= run_in_view(*maximiser_, passes, tolerance_ * (is_single ? 1e-20 : 1e-8));
    } else if (affordable >= 10) {
      converged_ |= run_in_view(*maximiser_, passes, tolerance_ / 300);
    }
    const Point& point = maximiser_->point();
    return {point.parameters.mixture(),
            point.log_likelihood,
            converged_ && !maximiser_->has_met_limit(),
            maximiser_->steps(),
            start_,
            maximiser_->objective().prior.learned()};
  }

  const SearchRows& rows_;
  SearchOptions options_;
  Layout layout_;
  double tolerance_;
  bool learns_prior_;
  WeakDirections weak_{rows_.evidence.panel};
  std::optional<Maximiser> maximiser_;
  std::string start_;
  bool converged_ = false;
};

}  // namespace

Estimate maximise_likelihood(const SearchRows& rows, const SearchOptions& options) {
  return Search(rows, options).run();
}

Estimate maximise_likelihood(const Evidence& evidence, const SearchOptions& options) {
  PanelLikelihood likelihood(evidence.panel);
  return maximise_likelihood(
      {likelihood, evidence, [&](size_t, double) -> const Evidence& { return evidence; }}, options);
}

}  // namespace mmnl
