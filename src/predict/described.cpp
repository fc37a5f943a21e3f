#include "predict/described.h"

#include "model/parameters.h"

namespace mmnl {
namespace {

// A model's attributes or its traits.
struct Effects {
  const Features& features;
  const std::vector<double>& coefficients;
  const char* noun;

  void add(Word feature, double value, std::span<double> sums) const {
    for (size_t k = 0; k < sums.size(); ++k) sums[k] += value * coefficients[feature * sums.size() + k];
  }

  [[nodiscard]] std::string list_names() const {
    std::string list;
    for (const Attribute attribute : attributes_of(features))
      list += concat(list.empty() ? "" : ", ", quoted_id(features[attribute.first].name));
    return list.empty() ? concat("The model has no ", noun, "s.")
                        : concat("Pass a name and a value for each of ", list, ".");
  }

  // Calls visit(attribute, value) for each, having checked that the names are the model's.
  template <class Visit>
  void for_each(NamedValues values, const Visit& visit) const {
    Word first = 0;
    for (const NamedValue& value : values) {
      const Attribute attribute = find_attribute(features, value.name);
      if (attribute.count == 0)
        throw Error(Fault::invalid_value, concat("the model has no ", noun, ' ', quoted_id(value.name)),
                    list_names());
      if (attribute.first == first) first = attribute.end();
      visit(attribute, value);
    }
    if (first == features.size() || features[first].is_none()) return;
    throw Error(Fault::invalid_value, concat(noun, ' ', quoted_id(features[first].name), " is missing"),
                list_names());
  }

  // The feature that the value sets: the attribute's own for a number, or one of its levels.
  [[nodiscard]] Word feature_of(Attribute attribute, const NamedValue& value) const {
    if (value.is_null) {
      throw Error(Fault::null_value, concat(noun, ' ', quoted_id(value.name), " is NULL"),
                  "A NULL is never read as 0. Pass a value, or leave the row out.");
    }
    if (value.is_text == features[attribute.first].is_number()) {
      throw Error(Fault::wrong_type,
                  concat(noun, ' ', quoted_id(value.name),
                         value.is_text ? " is a number in the model, not text"
                                       : " is text in the model, not a number"),
                  "Cast it as the summary had it. A quoted literal is text.");
    }
    const Word feature = value.is_text ? find_level(features, attribute, value.text) : attribute.first;
    if (feature != kNoFeature) return feature;
    throw Error(Fault::invalid_value,
                concat("the model has not seen level ", quoted_id(value.text), " of ", noun, ' ',
                       quoted_id(value.name)),
                "mmnl_coefficients lists the levels that it has.");
  }

  void add_from_centre(Attribute attribute, const NamedValue& value, std::span<double> sums) const {
    const Word feature = feature_of(attribute, value);
    for (Word own = attribute.first; own < attribute.end(); ++own)
      add(own, (value.is_text ? static_cast<double>(own == feature) : value.number) - features[own].centre,
          sums);
  }
};

Effects attribute_effects(const Model& model) {
  return {model.design.features, model.mixture.coefficients, "attribute"};
}

}  // namespace

void utilities_with(const Model& model, Item item, NamedValues values, std::span<double> utilities) {
  const Effects effects = attribute_effects(model);
  for (size_t k = 0; k < utilities.size(); ++k)
    utilities[k] = item == kUnseenItem ? 0 : model.mixture.utility(item, k);
  const Word none = none_of(effects.features);
  if (none != kNoFeature && count_nulls(values) == values.size()) {
    effects.for_each(values, [](Attribute /*attribute*/, const NamedValue& /*value*/) {});
    return effects.add(none, 1, utilities);
  }
  effects.for_each(values, [&](Attribute attribute, const NamedValue& value) {
    const ItemAttribute* of_items = model.design.item_attribute(attribute.first);
    if (of_items != nullptr && item == kUnseenItem)
      return effects.add_from_centre(attribute, value, utilities);
    const Word feature = effects.feature_of(attribute, value);
    if (of_items == nullptr) return effects.add(feature, value.is_text ? 1 : value.number, utilities);
    // The item's utility holds the effect of its own value already.
    const double held = of_items->values[item];
    if (held == kUnknown) return;
    effects.add(feature, value.is_text ? 1 : value.number - held, utilities);
    if (value.is_text) effects.add(static_cast<Word>(held), -1, utilities);
  });
}

void add_match_effects(const Model& model, NamedValues values, std::span<double> leads) {
  const Effects effects = attribute_effects(model);
  effects.for_each(values, [&](Attribute attribute, const NamedValue& value) {
    require_match_value(value);
    const Word feature = effects.feature_of(attribute, value);
    if (model.design.item_attribute(feature) == nullptr) effects.add(feature, value.number, leads);
  });
}

std::vector<double> membership_with(const Model& model, NamedValues traits) {
  const Effects effects{model.design.traits, model.mixture.trait_effects, "trait"};
  std::vector<double> logs = model.design.traits.empty() ? model.mixture.shares : model.central_shares;
  for (double& own : logs) own = std::log(own);
  effects.for_each(
      traits, [&](Attribute trait, const NamedValue& value) { effects.add_from_centre(trait, value, logs); });
  softmax(logs);
  return logs;
}

}  // namespace mmnl
