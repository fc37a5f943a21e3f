#include "model/coefficients.h"

namespace mmnl {

Word checked_per(const Model& model, std::string_view name) {
  const Attribute found = find_attribute(model.design.features, name);
  if (found.count > 0 && model.design.features[found.first].is_number()) return found.first;
  throw Error(Fault::invalid_value,
              found.count == 0 ? concat("the model has no attribute ", quoted_id(name))
                               : concat("attribute ", quoted_id(name),
                                        " is text, so it has no one coefficient to divide by"),
              "per names an attribute that is a number, such as the price.");
}

std::vector<Coefficient> list_coefficients(const Model& model, std::optional<Word> per) {
  const Mixture& mixture = model.mixture;
  const size_t components = mixture.components();
  std::vector<Coefficient> rows;
  for (size_t k = 0; k < components; ++k) {
    const double divisor = per ? -mixture.coefficients[*per * components + k] : 1;
    for (Word feature = 0; feature < model.design.features.size(); ++feature) {
      const double value = mixture.coefficients[feature * components + k] / divisor + 0.0;
      rows.push_back({k, false, feature, std::isfinite(value) ? std::optional(value) : std::nullopt});
      const size_t term = model.items.size() + feature;
      if (model.spread && rows.back().value)
        rows.back().spread = std::sqrt(model.spread->covariance(term, term)) / std::abs(divisor);
    }
    for (Word trait = 0; trait < model.design.traits.size(); ++trait)
      rows.push_back({k, true, trait, mixture.trait_effects[trait * components + k]});
  }
  return rows;
}

}  // namespace mmnl
