#include "selection/cross_validation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/host.h"
#include "base/limits.h"
#include "base/threads.h"
#include "kernel/panel_likelihood.h"
#include "summary/layers.h"
#include "summary/neutral_order.h"

namespace mmnl {
namespace {

// Streams of the seed that the search does not use.
constexpr uint64_t kFoldStream = uint64_t{1} << 40;
constexpr uint64_t kThinningStream = kFoldStream + 1;

// Real tastes are never exactly a mixture, so with enough people every further component is significant. Each
// must also add this part of what the earlier ones gained,
constexpr double kWorthwhileGain = 0.01;
// and more than a quick fit may stop short of its optimum: these parts of the log-likelihood and of the rows,
// and 1.
constexpr double kUnconvergedGain = 2e-5;
constexpr double kRoundedGain = 1e-6;

// The cost of a pass from which one half of the people is enough to score on.
constexpr size_t kLargeCost = 1'000'000;

// F folds cost F - 1 fits to the whole panel. Two train on only half the people, so they miss small
// components unless people abound.
size_t fold_count(const Evidence& evidence) {
  return evidence.pass_cost() < (evidence.panel.people() < 20'000 ? 300'000 : 30'000) ? 4 : 2;
}

// On large data, other folds hardly change the choice.
std::optional<Panel> neutral_if_cheap(const Evidence& evidence) {
  if (evidence.counts.entries > kLargeCost) return std::nullopt;
  return in_neutral_order(evidence.panel).panel;
}

}  // namespace

CrossValidation::CrossValidation(const Evidence& evidence, FoldFitter fitter, uint64_t seed, Scope scope)
    : neutral_(neutral_if_cheap(evidence)),
      panel_(neutral_ ? *neutral_ : evidence.panel),
      rows_(evidence.counts.rows),
      fitter_(std::move(fitter)) {
  Random random = random_stream(seed, kFoldStream);
  folds_ = deal_folds(panel_, fold_count(evidence), random);
  if (scope == Scope::enough && evidence.pass_cost() > kLargeCost) folds_.resize(1);
  for (const Fold& fold : folds_) {
    trainings_.emplace_back(fold.training);
    people_ += std::accumulate(fold.held_out.begin(), fold.held_out.end(), 0.0);
  }
  fits_.resize(folds_.size());
}

void CrossValidation::fit_fold(size_t index, Score& score) {
  std::optional<Mixture>& fit = fits_[index];
  if (folds_[index].training.persons() > 0) {
    std::optional<Mixture> next = fitter_(trainings_[index], score.components, fit ? &*fit : nullptr);
    if (next) fit = std::move(next);
  }
  if (!fit) fit.emplace(panel_.items, 1);
  const Panel decisive = without_draws(panel_);
  score.by_fold[index] = PanelLikelihood(decisive).posteriors(*fit, Precision::full).log_likelihoods;
}

double CrossValidation::try_next() {
  report_progress(concat("cross-validating ", counted(tried_ + 1, "component")));
  Score score{tried_ + 1, 0, std::vector<Buffer<double>>(folds_.size())};
  // A large fit keeps the threads busy by itself, and two at once would need twice the memory.
  const bool is_large = panel_.words.size() + 20 * panel_.items * score.components > 1'000'000;
  parallel_slices(folds_.size(), is_large ? folds_.size() : 1, [&](size_t first, size_t last) {
    for (size_t index = first; index < last; ++index) fit_fold(index, score);
  });
  for (size_t index = 0; index < folds_.size(); ++index) {
    for (size_t person = 0; person < panel_.persons(); ++person) {
      poll_at(person);
      score.total += folds_[index].held_out[person] * score.by_fold[index][person];
    }
  }
  const double total = score.total;
  ++tried_;
  judge(std::move(score));
  return total;
}

// The standard error of the gain over the best so far, from each person's own gain.
double CrossValidation::error_of_gain(const Score& score) const {
  const double mean = (score.total - best_.total) / people_;
  double variance = 0;
  for (size_t index = 0; index < folds_.size(); ++index) {
    for (size_t person = 0; person < panel_.persons(); ++person) {
      poll_at(person);
      const double held_out = folds_[index].held_out[person];
      if (held_out == 0) continue;
      const double excess = score.by_fold[index][person] - best_.by_fold[index][person] - mean;
      variance += panel_.variance_weight(person) * (held_out / panel_.weights[person]) * excess * excess;
    }
  }
  return std::sqrt(variance);
}

void CrossValidation::judge(Score score) {
  if (score.components == 1) {
    first_total_ = score.total;
    best_ = std::move(score);
    return;
  }
  const size_t added = score.components - best_.components;
  const double rise = score.total - best_.total;
  const double error = error_of_gain(score);
  const double imprecision = 1 + kUnconvergedGain * -first_total_ + kRoundedGain * rows_;
  const double worthwhile = static_cast<double>(added) * std::max(kWorthwhileGain * gain(), imprecision);
  const bool wins = rise > std::max(error, worthwhile);
  // One number that fails narrowly may be a poor optimum, or a step on the way to a better one.
  has_peaked_ = !wins && (added > 1 || rise + 2 * error < worthwhile);
  if (wins) best_ = std::move(score);
}

size_t most_worth_trying(const Evidence& evidence) {
  constexpr double kAppearancesPerUtility = 25;
  if (evidence.pass_cost() <= kLargeCost) return kMaxComponents;
  // Weighted by themselves, so that popular items count for as much as they have of the rows.
  const std::vector<double>& appearances = evidence.counts.appearances;
  const double typical =
      std::inner_product(appearances.begin(), appearances.end(), appearances.begin(), 0.0) /
      std::accumulate(appearances.begin(), appearances.end(), 0.0);
  return static_cast<size_t>(std::clamp<double>(typical / kAppearancesPerUtility, 1, kMaxComponents));
}

std::optional<Panel> enough_to_choose(const Evidence& evidence, uint64_t seed) {
  constexpr double kEntries = 2e6;
  constexpr double kEntriesPerItem = 4000;
  constexpr double kPersons = 40'000;
  const Panel& panel = evidence.panel;
  const double entries = std::max(kEntries, kEntriesPerItem * static_cast<double>(panel.items));
  const double fraction = std::max(entries / static_cast<double>(evidence.counts.entries),
                                   kPersons / static_cast<double>(panel.persons()));
  if (fraction > 0.7) return std::nullopt;
  Random random = random_stream(seed, kThinningStream);
  return thin_panel(panel, fraction, random);
}

}  // namespace mmnl
