#include "predict/predictor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/host.h"
#include "base/limits.h"
#include "hierarchical/placement.h"
#include "kernel/panel_likelihood.h"
#include "model/scores.h"
#include "model/units.h"
#include "summary/layers.h"
#include "tastes/tastes.h"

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
  const size_t bytes = kFixedBytes + Tastes::bytes_for(model) + ids.size() +
                       model.items.size() * (figures + ItemIndex::kMostBytesPerItem) +
                       (model.design.features.size() + model.design.traits.size()) *
                           (sizeof(Feature) + components * sizeof(double));
  require_memory(static_cast<double>(bytes), "indexing the model");
  return bytes;
}

}  // namespace

Predictor::Predictor(Model model)
    : model_(std::move(model)), bytes_(predictor_bytes(model_)), index_(model_.items) {
  if (model_.decisive) {
    decisive_ = std::make_unique<Predictor>(at_decisive_scale(model_));
    bytes_ += 2 * decisive_->bytes();
  }
  if (model_.spread) tastes_ = std::make_unique<Tastes>(model_);
  const std::vector<double> scores = tastes_ ? tastes_->average_scores() : scores_of(model_.mixture);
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

Predictor::~Predictor() = default;

bool Predictor::has_mark(double mark) const { return tastes_ && tastes_->mark() == mark; }

double Predictor::personal_score(Item item, const Person& person) const {
  return tastes_->score(item, person);
}

const double* Predictor::utilities_of(Item item) const {
  static constexpr std::array<double, kMaxComponents> kZeros{};
  return item == kUnseenItem ? kZeros.data() : &model_.mixture.utilities[item * components()];
}

double Predictor::beats(Item a, Item b, const Person& person) const {
  if (tastes_) return picks(std::array{a, b}, person)[0];
  const Membership membership = person.membership;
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

std::vector<double> Predictor::picks(std::span<const Item> shown, const Person& person) const {
  if (tastes_) {
    Offer offer(model_);
    offer.reserve(shown.size());
    for (const Item item : shown) offer.add_term(item);
    return Belief(offer, person).picks(&tastes_->draws(offer.is_small()));
  }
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
    probabilities[place] = mean_over_components(&scores[place * components()], person.membership);
  }
  return probabilities;
}

// Its cost follows the summary, unless its ballots outrank every item of the model.
Aligned Predictor::aligned(const Summary& summary) const {
  std::vector<Item> sources;
  if (has_ballots(summary.panel)) sources = sources_of(model_, summary.items, true);
  for (size_t item = sources.size(); item < summary.items.size(); ++item) {
    poll_at(item);
    sources.push_back(index_.find(summary.items[item]));
  }
  return {model_, tastes_ ? &tastes_->directions() : nullptr, summary, sources};
}

void Predictor::place(const Summary& summary, const VisitMembership& visit) const {
  if (tastes_) {
    const std::vector<std::vector<double>> memberships = tastes_->place(summary.panel, aligned(summary));
    for (size_t person = 0; person < summary.panel.named; ++person) visit(person, memberships[person]);
    return;
  }
  const auto memberships_in = [&](const Panel& panel, const Predictor& placing) {
    return PanelLikelihood(panel).posteriors(placing.aligned(summary).means, Precision::full).memberships;
  };
  const Buffer<double> memberships = decisive_ ? memberships_in(without_draws(summary.panel), *decisive_)
                                               : memberships_in(summary.panel, *this);
  for (size_t person = 0; person < summary.panel.named; ++person) {
    poll_at(person);
    visit(person, {&memberships[person * components()], components()});
  }
}

double Predictor::log_likelihood(const Summary& summary) const {
  const Aligned own = aligned(summary);
  return tastes_ ? hierarchical_log_likelihood(summary.panel, own.means, own.spread)
                 : mmnl::log_likelihood(summary.panel, own.means);
}

}  // namespace mmnl
