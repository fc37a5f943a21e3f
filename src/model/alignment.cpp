// A model as a mixture over another summary's panel.

#include <algorithm>

#include "base/host.h"
#include "base/interner.h"
#include "base/limits.h"
#include "model/parameters.h"
#include "model/units.h"

namespace mmnl {
namespace {

// A model's coefficients, or its trait effects, beside a summary's names for them.
class MatchedFeatures {
 public:
  MatchedFeatures(const Features& of_model, const std::vector<double>& values, size_t components,
                  const Features& of_summary, std::string_view noun)
      : of_model_(of_model),
        values_(values),
        components_(components),
        of_summary_(of_summary),
        places_(match_features(of_model, of_summary, noun)) {}

  [[nodiscard]] std::vector<double> standardised() const {
    std::vector<double> result(of_summary_.size() * components_);
    for (Word feature = 0; feature < of_model_.size(); ++feature) {
      const Word place = places_[feature];
      if (place != kNoFeature) add(feature, of_summary_[place].spread, &result[place * components_]);
    }
    return result;
  }

  [[nodiscard]] bool is_in_summary(Attribute attribute) const {
    return find_attribute(of_summary_, of_model_[attribute.first].name).count > 0;
  }
  [[nodiscard]] double summary_centre(Word feature) const {
    return places_[feature] == kNoFeature ? 0 : of_summary_[places_[feature]].centre;
  }

  // To each component's sum.
  void add(Word feature, double value, double* sums) const {
    for (size_t k = 0; k < components_; ++k) sums[k] += value * values_[feature * components_ + k];
  }
  // The effect of moving the attribute from the model's centre to the summary's.
  void add_centre_gap(Attribute attribute, double* sums) const {
    for (Word own = attribute.first; own < attribute.end(); ++own)
      add(own, summary_centre(own) - of_model_[own].centre, sums);
  }

 private:
  const Features& of_model_;
  const std::vector<double>& values_;
  size_t components_;
  const Features& of_summary_;
  std::vector<Word> places_;
};

// The summary's rows carry the attribute, so its effect comes out of the items' utilities.
void unfold(const ItemAttribute& own, const Model& model, const Summary& summary,
            std::span<const Item> sources, const MatchedFeatures& features, Mixture& mixture) {
  const Feature& first = model.design.features[own.feature];
  const Attribute attribute = attribute_with(model.design.features, own.feature);
  if (!features.is_in_summary(attribute)) return;
  const ItemAttribute* given =
      summary.design.item_attribute(find_attribute(summary.design.features, first.name).first);
  std::vector<double> unseen(mixture.components());
  features.add_centre_gap(attribute, unseen.data());
  for (Item item = 0; item < summary.item_roles.size(); ++item) {
    poll_at(item);
    if (given == nullptr ? (summary.item_roles[item] & kWithValues) == 0 : given->values[item] == kUnknown)
      continue;
    double* utilities = &mixture.utility(item, 0);
    const double value = sources[item] == kUnseenItem ? kUnknown : own.values[sources[item]];
    if (value == kUnknown) {
      for (size_t k = 0; k < unseen.size(); ++k) utilities[k] += unseen[k];
    } else if (first.level) {
      features.add(static_cast<Word>(value), -1, utilities);
    } else {
      features.add(own.feature, features.summary_centre(own.feature) - value, utilities);
    }
  }
}

void align_attributes(const Model& model, const Summary& summary, std::span<const Item> sources,
                      Mixture& mixture) {
  const Design& design = model.design;
  const MatchedFeatures features(design.features, model.mixture.coefficients, mixture.components(),
                                 summary.design.features, "attribute");
  mixture.coefficients = features.standardised();
  for (const ItemAttribute& own : design.item_attributes)
    unfold(own, model, summary, sources, features, mixture);
  const Word none = none_of(summary.design.features);
  if (none == kNoFeature || none_of(design.features) == kNoFeature) return;
  for (const Attribute attribute : attributes_of(design.features)) {
    if (design.item_attribute(attribute.first) != nullptr) continue;
    const double centre = features.is_in_summary(attribute) ? features.summary_centre(attribute.first)
                                                            : design.features[attribute.first].centre;
    features.add(attribute.first, -centre, &mixture.coefficients[none * mixture.components()]);
  }
}

void align_traits(const Model& model, const Summary& summary, Mixture& mixture) {
  const MatchedFeatures traits(model.design.traits, model.mixture.trait_effects, mixture.components(),
                               summary.design.traits, "trait");
  mixture.trait_effects = traits.standardised();
  std::vector<Attribute> known = attributes_of(model.design.traits);
  std::erase_if(known, [&](Attribute trait) { return !traits.is_in_summary(trait); });
  if (known.empty()) return;
  std::ranges::transform(model.central_shares, mixture.shares.begin(),
                         [](double share) { return std::log(share); });
  for (const Attribute trait : known) traits.add_centre_gap(trait, mixture.shares.data());
  softmax(mixture.shares);
}

}  // namespace

std::vector<Item> sources_of(const Model& model, const Names& items, bool keep_others) {
  require_memory(40.0 * static_cast<double>(items.size() + model.items.size()), "matching the model's items");
  Interner numbers;
  for (size_t item = 0; item < items.size(); ++item) {
    poll_at(item);
    numbers.intern(items[item]);
  }
  std::vector<Item> sources(items.size(), kUnseenItem);
  for (Item item = 0; item < model.items.size(); ++item) {
    poll_at(item);
    const uint32_t number = numbers.find(model.items[item]);
    if (number != Interner::kAbsent) {
      sources[number] = item;
    } else if (keep_others) {
      sources.push_back(item);
    }
  }
  return sources;
}

bool has_ballots(const Panel& panel) {
  size_t rows = 0;
  for (const Row row : Rows(panel.words)) {
    poll_at(rows++);
    if (row.form() == Form::ballot) return true;
  }
  return false;
}

Mixture mixture_over(const Model& model, const Summary& summary, std::span<const Item> sources) {
  const size_t components = model.mixture.components();
  require_memory(static_cast<double>(sources.size() * components * sizeof(double)),
                 "matching the model's items");
  Mixture mixture(sources.size(), components);
  mixture.shares = model.mixture.shares;
  for (size_t item = 0; item < sources.size(); ++item) {
    poll_at(item);
    if (sources[item] != kUnseenItem)
      std::copy_n(&model.mixture.utilities[sources[item] * components], components,
                  &mixture.utility(item, 0));
  }
  if (summary.design.empty()) return mixture;
  align_attributes(model, summary, sources, mixture);
  align_traits(model, summary, mixture);
  // Values far outside what the model saw decide every answer long before this.
  for (std::vector<double>* block : {&mixture.utilities, &mixture.coefficients, &mixture.trait_effects}) {
    for (double& value : *block) value = std::clamp(value, -kMaxUtility, kMaxUtility);
  }
  return mixture;
}

Mixture mixture_over(const Model& model, const Summary& summary) {
  return mixture_over(model, summary, sources_of(model, summary.items, false));
}

}  // namespace mmnl
