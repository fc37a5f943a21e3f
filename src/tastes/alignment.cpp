#include "tastes/alignment.h"

#include "base/host.h"
#include "base/limits.h"
#include "model/units.h"
#include "summary/counts.h"

namespace mmnl {
namespace {

Mixture as_mixture(const Spread& spread, size_t items) {
  Mixture mixture(0, spread.directions);
  const auto middle = spread.loadings.begin() + static_cast<ptrdiff_t>(items * spread.directions);
  mixture.utilities.assign(spread.loadings.begin(), middle);
  mixture.coefficients.assign(middle, spread.loadings.end());
  return mixture;
}

Spread as_spread(Mixture mixture) {
  Spread spread(0, mixture.components());
  spread.loadings = std::move(mixture.utilities);
  spread.loadings.insert(spread.loadings.end(), mixture.coefficients.begin(), mixture.coefficients.end());
  return spread;
}

}  // namespace

Model directions_of(const Model& model) {
  const Spread& spread = model.spread.value();
  Model directions{{}, as_mixture(spread, model.items.size()), {}, {}, {}, model.design};
  directions.design.traits.clear();
  return directions;
}

Aligned::Aligned(const Model& model, const Model* directions, const Summary& summary,
                 std::span<const Item> sources)
    : means(mixture_over(model, summary, sources)),
      terms(sources.begin(), sources.end()),
      scales(terms.size(), 1) {
  const Features& features = summary.design.features;
  const std::vector<Word> places = match_features(features, model.design.features, "attribute");
  for (size_t feature = 0; feature < features.size(); ++feature) {
    const bool is_known = places[feature] != kNoFeature;
    terms.push_back(is_known ? static_cast<Item>(model.items.size() + places[feature]) : kUnseenItem);
    scales.push_back(features[feature].spread);
  }
  if (directions == nullptr || !model.spread) return;
  spread = as_spread(mixture_over(*directions, summary, sources));
  for (size_t term = 0; term < terms.size() && !model.spread->is_full(); ++term) {
    poll_at(term);
    const double own = terms[term] == kUnseenItem ? 0 : model.spread->own_variances[terms[term]];
    spread.own_variances.push_back(std::min(own * scales[term] * scales[term], kMaxUtility));
  }
}

Spread spread_in_users_units(const Summary& summary, const Spread& spread,
                             const std::vector<uint32_t>& islands) {
  const size_t items = summary.items.size();
  Mixture directions = as_mixture(spread, items);
  Islands{islands, 1 + size_t{std::ranges::max(islands)}}.centre(directions.utilities);
  // Only the names and the units matter here.
  Summary names;
  names.items = summary.items;
  names.design = summary.design;
  names.design.traits.clear();
  names.item_roles = summary.item_roles;
  Spread result =
      as_spread(model_of(names, std::move(directions), islands, std::vector<double>(items)).mixture);
  const Item null_item = null_item_of(summary.items);
  for (size_t term = 0; term < spread.own_variances.size(); ++term) {
    poll_at(term);
    const double scale = term < items ? 1 : summary.design.features[term - items].per_spread();
    if (term >= items || term != null_item)
      result.own_variances.push_back(spread.own_variances[term] * scale * scale);
  }
  for (double& loading : result.loadings) loading += 0.0;  // jsonb has no -0
  return result;
}

std::vector<Item> folded_terms(const Summary& summary) {
  const auto items = static_cast<Item>(summary.items.size());
  std::vector<Item> terms;
  if (const Item null_item = null_item_of(summary.items); null_item < items) terms.push_back(null_item);
  for (const ItemAttribute& own : summary.design.item_attributes) {
    const Attribute attribute = attribute_with(summary.design.features, own.feature);
    for (Word feature = attribute.first; feature < attribute.end(); ++feature)
      terms.push_back(items + feature);
  }
  return terms;
}

}  // namespace mmnl
