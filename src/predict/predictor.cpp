#include "predict/predictor.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/host.h"
#include "base/limits.h"
#include "likelihood/panel_likelihood.h"
#include "model/scores.h"

namespace mmnl {
namespace {

size_t predictor_bytes(const Model& model) {
  constexpr size_t kFixedBytes = 1024;
  constexpr size_t kBytesPerItem = 96;  // its figures in the model, and its place in the index
  ByteWriter ids;
  model.items.write(ids);
  return kFixedBytes + 2 * ids.size() +
         model.items.size() * (kBytesPerItem + 2 * model.mixture.components() * sizeof(double));
}

// As mixture_for, but at a cost that follows the summary, unless its ballots outrank every item of the model.
Mixture looked_up_mixture(const Predictor& predictor, const Summary& summary) {
  if (has_ballots(summary.panel)) return mixture_for(predictor.model(), summary);
  const size_t components = predictor.components();
  require_memory(static_cast<double>(summary.items.size() * components * sizeof(double)),
                 "matching the model's items");
  Mixture mixture(summary.items.size(), components);
  mixture.shares = predictor.model().mixture.shares;
  for (size_t item = 0; item < summary.items.size(); ++item) {
    poll_at(item);
    std::copy_n(predictor.utilities_of(predictor.find(summary.items[item])), components,
                &mixture.utility(item, 0));
  }
  return mixture;
}

}  // namespace

Predictor::Predictor(Model model) : model_(std::move(model)), bytes_(predictor_bytes(model_)) {
  require_memory(static_cast<double>(bytes_), "indexing the model");
  for (size_t item = 0; item < model_.items.size(); ++item) {
    poll_at(item);
    numbers_.intern(model_.items[item]);
  }
  scores_ = scores_of(model_.mixture);
}

const double* Predictor::utilities_of(Item item) const {
  static constexpr std::array<double, kMaxComponents> kZeros{};
  return item == kUnseen ? kZeros.data() : &model_.mixture.utilities[item * components()];
}

double Predictor::beats(Item a, Item b, Membership membership) const {
  const double* of_a = utilities_of(a);
  const double* of_b = utilities_of(b);
  double sum = 0;
  for (size_t k = 0; k < membership.size(); ++k) sum += membership[k] / (1 + std::exp(of_b[k] - of_a[k]));
  return std::min(sum, 1.0);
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
  const Mixture mixture = looked_up_mixture(*this, summary);
  return PanelLikelihood(summary.panel).posteriors(mixture, Precision::full).memberships;
}

}  // namespace mmnl
