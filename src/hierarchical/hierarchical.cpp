#include "hierarchical/hierarchical.h"

#include <numeric>
#include <optional>

#include "base/host.h"
#include "base/limits.h"
#include "hierarchical/learner.h"
#include "hierarchical/momentum.h"
#include "hierarchical/placement.h"
#include "summary/sampling.h"

namespace mmnl {
namespace {

// A catalogue's diagonal Hessian suits items. Attributes move together, so they are worth a larger matrix.
bool wants_full_covariance(const Panel& panel) {
  return panel.items + panel.features <= (panel.features > 1 ? kMostFullTerms : kMostFullTerms / 2);
}

double inner(const Buffer<double>& a, const Buffer<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Newton's step for the means, by conjugate gradients. Returns the nats that it gains.
double move_means(Parameters& means, const Prior& prior, const MeanDerivatives& derivatives) {
  constexpr size_t kMostSteps = 50;
  constexpr double kLongestStep = 2;
  const size_t size = means.values.size();
  Buffer<double> at_zero(size, 0.0);
  Parameters direction(means.layout);
  prior.add_gradient(direction, at_zero);
  Buffer<double> step(size, 0.0);
  Buffer<double> residual = derivatives.gradient;
  Buffer<double> work;
  double gain = 0;
  double last = 1;
  for (size_t count = 0; count < kMostSteps; ++count) {
    poll();
    prior.centre(means.layout.part(residual, Block::utilities));
    prior.precondition(means.layout, derivatives.diagonal, work = residual);
    prior.centre(means.layout.part(work, Block::utilities));
    const double square = inner(work, residual);
    if (!(square > 1e-4 * gain + 1e-12)) break;
    for (size_t cell = 0; cell < size; ++cell) {
      direction.values[cell] = work[cell] + square / last * direction.values[cell];
      work[cell] = -at_zero[cell] - derivatives.diagonal[cell] * direction.values[cell];
    }
    last = square;
    prior.add_gradient(direction, work);
    for (double& value : work) value = -value;
    if (derivatives.add_others) derivatives.add_others(direction.values, work);
    const double length = square / inner(work, direction.values);
    for (size_t cell = 0; cell < size; ++cell) {
      step[cell] += length * direction.values[cell];
      residual[cell] -= length * work[cell];
    }
    gain += length * square / 2;
  }
  for (size_t cell = 0; cell < size; ++cell) {
    means.values[cell] = std::clamp(means.values[cell] + std::clamp(step[cell], -kLongestStep, kLongestStep),
                                    -kMaxUtility / 2, kMaxUtility / 2);
  }
  return gain;
}

// Passes over the people, each followed by a step of the population.
class Climb {
 public:
  Climb(const Panel& panel, const Hierarchy& start, Prior prior, const HierarchicalOptions& options)
      : panel_(panel),
        prior_(std::move(prior)),
        means_(start.means),
        spread_(start.spread),
        learner_(wants_full_covariance(panel) ? full_learner(panel, means_, spread_)
                                              : catalogue_learner(panel, means_, spread_, options)),
        sites_(panel, normals(), means_.components()) {}

  // Takes every site to its optimum.
  void settle_sites() {
    pass([&](Posterior& posterior, size_t person, size_t k, size_t /*site_length*/) {
      settle(posterior, k, sites_.of(person, k), person);
      return 0.0;
    });
  }

  // These two step until one gains under `tolerance` nats, and say whether one did. The first climbs the
  // variational bound, and the second the likelihood.
  bool climb_bound(size_t most_steps, double tolerance) {
    return climb(most_steps, tolerance,
                 [&](Posterior& posterior, size_t person, size_t k, size_t /*length*/) {
                   const Site site = sites_.of(person, k);
                   if (steps_ == 0) posterior.refine(k, site, person);
                   const double bound = posterior.refine(k, site, person).bound;
                   posterior.describe(k, site);
                   return bound;
                 });
  }
  bool climb_likelihood(size_t most_steps, double tolerance) {
    return climb(most_steps, tolerance, sampled(normals().draws(kClimbingDraws, kDrawSets), true));
  }

  void finish() { learner_->finish(); }

  void find_log_likelihood() {
    log_likelihood_ = pass(sampled(normals().draws(accurate_draws(panel_), kDrawSets), false)).log_likelihood;
  }

  [[nodiscard]] HierarchicalEstimate estimate(bool converged) const {
    return {{means_.mixture(), spread_}, log_likelihood_, converged, steps_, prior_.learned()};
  }

 private:
  static constexpr size_t kClimbingDraws = 64;

  [[nodiscard]] const Normals& normals() const { return learner_->normals(); }

  PopulationSums pass(const Integral& integral, const VisitPlaced& visit = {}) {
    return sweep(panel_, means_, normals(), integral, visit);
  }

  Integral sampled(Draws draws, bool wants_moments) {
    return [this, draws = std::move(draws), wants_moments](Posterior& posterior, size_t person, size_t k,
                                                           size_t /*site_length*/) {
      posterior.wants_moments = wants_moments;
      return posterior.integrate(k, sites_.of(person, k), draws, person);
    };
  }

  [[nodiscard]] double total_variance() const {
    double total = 0;
    for (size_t term = 0; term < spread_.terms(); ++term) {
      poll_at(term);
      total += spread_.covariance(term, term);
    }
    return total;
  }

  // Pruning a spread may lower the bound, but widening it should not. Where it keeps doing so, it feeds on
  // the error of a catalogue's diagonal sites, as among attributes that move together, and would run away.
  bool climb(size_t most_steps, double tolerance, const Integral& integral) {
    constexpr size_t kMostFalls = 6;
    size_t falls = 0;
    double variance_before_falls = 0;
    for (size_t step = 0; step < most_steps; ++step) {
      const PopulationSums sums = pass(integral, [&](const Placed& placed) { learner_->keep(placed); });
      falls = step > 0 && sums.log_likelihood < log_likelihood_ ? falls + 1 : 0;
      if (falls == 0) variance_before_falls = total_variance();
      if (falls >= kMostFalls && total_variance() > variance_before_falls) return true;
      log_likelihood_ = sums.log_likelihood;
      ++steps_;
      momentum_.leave({means_.values, spread_.loadings, learner_->scale()});
      const double gain = move(sums);
      momentum_.arrive({means_.values, spread_.loadings, learner_->scale()});
      learner_->prepare();
      if (!std::isfinite(gain)) refuse_unbounded_tastes();
      if (gain < tolerance) return true;
    }
    return false;
  }

  double move(const PopulationSums& sums) {
    const size_t size = means_.values.size();
    MeanDerivatives derivatives{Buffer<double>(size, 0.0), Buffer<double>(size, 0.0), {}};
    // Traits may be correlated, and their diagonal alone would then overshoot.
    const auto caution = static_cast<double>(std::max<size_t>(1, means_.layout.traits));
    for (size_t cell = 0, first = size - sums.gradient.size(); cell < sums.gradient.size(); ++cell) {
      derivatives.gradient[first + cell] = sums.gradient[cell];
      derivatives.diagonal[first + cell] =
          (first + cell < size - means_.components() ? caution : 1) * sums.diagonal[cell] + 1e-9;
    }
    double gain = learner_->update(sites_, derivatives);
    if (prior_.learned() && steps_ > 1) {
      Buffer<double> gradient = derivatives.gradient;
      prior_.add_gradient(means_, gradient);
      prior_.learn(means_, gradient, {sums.log_likelihood, {}, {}, derivatives.diagonal});
    }
    prior_.add_gradient(means_, derivatives.gradient);
    const Buffer<double> before = means_.values;
    const double of_newton = move_means(means_, prior_, derivatives);
    learner_->finish_step();
    prior_.centre(means_[Block::utilities]);
    // finish_step() may have taken some of that step back.
    double of_move = 0;
    for (size_t cell = 0; cell < size; ++cell)
      of_move += derivatives.diagonal[cell] * std::pow(means_.values[cell] - before[cell], 2) / 2;
    gain += std::min(of_newton, of_move);
    return gain;
  }

  const Panel& panel_;
  Prior prior_;
  Parameters means_;
  Spread spread_;
  Momentum momentum_;
  std::unique_ptr<Learner> learner_;
  Sites sites_;
  double log_likelihood_ = 0;
  size_t steps_ = 0;
};

}  // namespace

Sites::Sites(const Panel& panel, const Normals& normals, size_t components) : components_(components) {
  const std::unique_ptr<Posterior> posterior = normals.posterior();
  for (size_t person = 0; person < panel.persons(); ++person) {
    poll();
    starts_.push_back(starts_.back() + posterior->meet(panel.words_of(person)));
  }
  require_memory(static_cast<double>(starts_.back() * components * sizeof(float)), "a hierarchical fit");
  values_.resize(starts_.back() * components);
}

HierarchicalEstimate fit_hierarchy(const Panel& panel, const Hierarchy& start, Prior prior,
                                   const HierarchicalOptions& options) {
  const size_t terms = panel.items + panel.features;
  const bool is_full = wants_full_covariance(panel);
  // The draws' own error, which no step can remove, grows with the people.
  const auto parameters =
      static_cast<double>(terms * (start.means.components() + (is_full ? terms : kCatalogueDirections) / 2));
  const double tolerance = 2e-3 * parameters + 1e-5 * panel.people();

  // Among very many people, a sample finds nearly the same population, and only the last steps need them all.
  constexpr double kSamplePersons = 4000;
  const double fraction = kSamplePersons / static_cast<double>(panel.persons());
  std::optional<HierarchicalEstimate> of_sample;
  if (is_full && fraction < 0.25) {
    Random random = random_stream(options.seed, 1);
    of_sample =
        fit_hierarchy(reweighted(panel, draw_sample(panel.weights, fraction, random)), start, prior, options);
  }

  constexpr size_t kMostSteps = 200;
  Climb climb(panel, of_sample ? of_sample->hierarchy : start, std::move(prior), options);
  if (of_sample) climb.settle_sites();
  const bool converged = of_sample ? of_sample->converged : climb.climb_bound(kMostSteps, tolerance);
  // The bound leaves the spreads a few percent short. Among thousands of terms, draws cannot mend that.
  constexpr size_t kMendingSteps = 8;
  if (is_full) climb.climb_likelihood(kMendingSteps, tolerance / 2);
  climb.finish();
  climb.find_log_likelihood();
  return climb.estimate(converged);
}

}  // namespace mmnl
