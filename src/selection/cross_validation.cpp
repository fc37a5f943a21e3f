#include "selection/cross_validation.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/host.h"
#include "base/threads.h"
#include "likelihood/panel_likelihood.h"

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

// F folds cost F - 1 fits to the whole panel. Small data can afford more, and needs them to train on enough.
size_t fold_count(const Evidence& evidence) {
  const size_t cost = evidence.census.entries + 10 * evidence.panel.items;
  return cost < 20'000 ? 5 : cost < 50'000 ? 3 : 2;
}

}  // namespace

CrossValidation::CrossValidation(const Evidence& evidence, FoldFitter fitter, uint64_t seed)
    : panel_(evidence.panel), rows_(evidence.census.rows), fitter_(std::move(fitter)) {
  Random random = random_stream(seed, kFoldStream);
  folds_ = deal_folds(panel_, fold_count(evidence), random);
  for (const Fold& fold : folds_) trainings_.emplace_back(fold.training);
  fits_.resize(folds_.size());
}

void CrossValidation::fit_fold(size_t index, Score& score) {
  std::optional<Mixture>& fit = fits_[index];
  if (folds_[index].training.persons() > 0) {
    std::optional<Mixture> next = fitter_(trainings_[index], score.components, fit ? &*fit : nullptr);
    if (next) fit = std::move(next);
  }
  if (!fit) fit.emplace(panel_.items, 1);
  score.by_fold[index] = PanelLikelihood(panel_).posteriors(*fit, Precision::full).log_likelihoods;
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
  const double mean = (score.total - best_.total) / panel_.people();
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

std::optional<Panel> enough_to_choose(const Evidence& evidence, uint64_t seed) {
  constexpr double kEntries = 2e6;
  constexpr double kEntriesPerItem = 4000;
  constexpr double kPersons = 40'000;
  const Panel& panel = evidence.panel;
  const double entries = std::max(kEntries, kEntriesPerItem * static_cast<double>(panel.items));
  const double fraction = std::max(entries / static_cast<double>(evidence.census.entries),
                                   kPersons / static_cast<double>(panel.persons()));
  if (fraction > 0.7) return std::nullopt;
  Random random = random_stream(seed, kThinningStream);
  return thin_panel(panel, fraction, random);
}

}  // namespace mmnl
