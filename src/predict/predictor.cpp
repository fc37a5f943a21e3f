#include "predict/predictor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/host.h"
#include "base/limits.h"
#include "kernel/panel_likelihood.h"
#include "model/scores.h"
#include "model/units.h"
#include "summary/layers.h"

namespace mmnl {
namespace {

// Throws if they are too many.
size_t predictor_bytes(const Model& model) {
  constexpr size_t kFixedBytes = 1024;
  // Utilities, appearances and island; then scores, whose tables are rounded up by less than their size.
  const size_t components = model.mixture.components();
  const size_t figures = (components + 2 + 2 * (components + 1)) * sizeof(double);
  ByteWriter ids;
  model.items.write(ids);
  model.design.write(ids);
  const size_t bytes = kFixedBytes + ids.size() +
                       model.items.size() * (figures + ItemIndex::kMostBytesPerItem) +
                       (model.design.features.size() + model.design.traits.size()) *
                           (sizeof(Feature) + components * sizeof(double));
  require_memory(static_cast<double>(bytes), "indexing the model");
  return bytes;
}

// As mixture_for, but at a cost that follows the summary, unless its ballots outrank every item of the model.
Mixture looked_up_mixture(const Predictor& predictor, const Summary& summary) {
  if (has_ballots(summary.panel)) return mixture_for(predictor.model(), summary);
  std::vector<Item> sources(summary.items.size());
  for (size_t item = 0; item < sources.size(); ++item) {
    poll_at(item);
    sources[item] = predictor.index().find(summary.items[item]);
  }
  return mixture_over(predictor.model(), summary, sources);
}

}  // namespace

Predictor::Predictor(Model model)
    : model_(std::move(model)), bytes_(predictor_bytes(model_)), index_(model_.items) {
  if (model_.decisive) {
    decisive_ = std::make_unique<Predictor>(at_decisive_scale(model_));
    bytes_ += 2 * decisive_->bytes();
  }
  const std::vector<double> scores = scores_of(model_.mixture);
  scores_.resize(scores.size());
  population_scores_.resize(model_.items.size());
  for (Item item = 0; item < model_.items.size(); ++item) {
    poll_at(item);
    for (size_t cell = item * components(); cell < (item + 1) * components(); ++cell) {
      scores_[cell] = scores[cell];
      has_faint_scores_ |= scores[cell] < std::numeric_limits<double>::min();
    }
    population_scores_[item] = mean_over_components(scores_of_item(item), population());
  }
}

const double* Predictor::utilities_of(Item item) const {
  static constexpr std::array<double, kMaxComponents> kZeros{};
  return item == kUnseenItem ? kZeros.data() : &model_.mixture.utilities[item * components()];
}

double Predictor::beats(Item a, Item b, Membership membership) const {
  std::array<double, kMaxComponents> probabilities;  // NOLINT(*-member-init)
  if (a == kUnseenItem || b == kUnseenItem || has_faint_scores_) {
    const double* of_a = utilities_of(a);
    const double* of_b = utilities_of(b);
    for (size_t k = 0; k < membership.size(); ++k) probabilities[k] = 1 / (1 + std::exp(of_b[k] - of_a[k]));
  } else {
    const double* of_a = scores_of_item(a);
    const double* of_b = scores_of_item(b);
    for (size_t k = 0; k < membership.size(); ++k) probabilities[k] = of_a[k] / (of_a[k] + of_b[k]);
  }
  return mean_over_components(probabilities.data(), membership);
}

std::vector<double> Predictor::picks(std::span<const Item> shown, Membership membership) const {
  std::vector<double> probabilities(shown.size());
  if (shown.empty()) return probabilities;
  require_memory(static_cast<double>(shown.size() * (2 * components() + 1) * sizeof(double)),
                 "this prediction");
  Mixture among(shown.size(), components());
  for (size_t place = 0; place < shown.size(); ++place) {
    poll_at(place);
    std::copy_n(utilities_of(shown[place]), components(), &among.utility(place, 0));
  }
  const std::vector<double> scores = scores_of(among);
  for (size_t place = 0; place < shown.size(); ++place) {
    poll_at(place);
    probabilities[place] = mean_over_components(&scores[place * components()], membership);
  }
  return probabilities;
}

Buffer<double> Predictor::memberships(const Summary& summary) const {
  if (decisive_) {
    const Panel panel = without_draws(summary.panel);
    return PanelLikelihood(panel)
        .posteriors(looked_up_mixture(*decisive_, summary), Precision::full)
        .memberships;
  }
  return PanelLikelihood(summary.panel)
      .posteriors(looked_up_mixture(*this, summary), Precision::full)
      .memberships;
}

double Predictor::log_likelihood(const Summary& summary) const {
  return mmnl::log_likelihood(summary.panel, looked_up_mixture(*this, summary));
}

}  // namespace mmnl
