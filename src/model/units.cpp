#include "model/units.h"

#include <algorithm>
#include <numeric>

#include "base/host.h"
#include "model/parameters.h"

namespace mmnl {
namespace {

// A number's coefficient for each of the user's units, or a level's less the mean of its attribute's.
LinearForm form_of_feature(const Features& features, Word feature, size_t first_row) {
  LinearForm form;
  form.add(first_row + feature, features[feature].per_spread());
  if (!features[feature].level) return form;
  const Attribute attribute = attribute_with(features, feature);
  for (Word own = attribute.first; own < attribute.end(); ++own)
    form.add(first_row + own, -1.0 / attribute.count);
  return form;
}

template <class FormOf>
std::vector<double> apply_forms(const Mixture& mixture, size_t count, const FormOf& form_of) {
  std::vector<double> values;
  values.reserve(count * mixture.components());
  for (Word index = 0; index < count; ++index) {
    if (index % 64 == 0) poll();
    const LinearForm form = form_of(index);
    for (size_t k = 0; k < mixture.components(); ++k) values.push_back(form.of(mixture, k) + 0.0);
  }
  return values;
}

void centre_over_components(std::vector<double>& effects, size_t components) {
  for (size_t first = 0; first < effects.size(); first += components) {
    const std::span own = std::span(effects).subspan(first, components);
    const double mean = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(components);
    for (double& effect : own) effect -= mean;
  }
}

// An unseen item has utility 0 at the mean values of the items from which the utilities count.
void centre_on_items(Features& features, Word first, std::span<const double> values) {
  const Attribute attribute = attribute_with(features, first);
  std::vector<long double> sums(attribute.count);
  size_t known = 0;
  for (const double value : values) {
    if (value == kUnknown) continue;
    poll_at(known++);
    features[first].level ? sums[static_cast<size_t>(value) - first] += 1 : sums[0] += value;
  }
  for (Word index = 0; index < attribute.count && known > 0; ++index)
    features[first + index].centre = static_cast<double>(sums[index] / known);
}

void drop_null_item(Model& model, Item null_item) {
  Names named;
  for (Item item = 0; item < model.items.size(); ++item) {
    poll_at(item);
    if (item != null_item) named.push_back(model.items[item]);
  }
  model.items = std::move(named);
  const auto drop = [&](auto& values, size_t each) {
    values.erase(values.begin() + static_cast<ptrdiff_t>(null_item * each),
                 values.begin() + static_cast<ptrdiff_t>((null_item + 1) * each));
  };
  const uint32_t island = model.islands[null_item];
  drop(model.mixture.utilities, model.mixture.components());
  drop(model.islands, 1);
  drop(model.appearances, 1);
  for (ItemAttribute& own : model.design.item_attributes) drop(own.values, 1);
  if (std::ranges::count(model.islands, island) > 0) return;
  for (uint32_t& other : model.islands) other -= other > island ? 1 : 0;
}

}  // namespace

void LinearForm::add(const LinearForm& other, double factor) {
  for (const auto& [row, weight] : other.terms) add(row, factor * weight);
}

double LinearForm::of(const Mixture& mixture, size_t component) const {
  long double sum = 0;
  for (const auto& [row, weight] : terms) {
    size_t cell = row * mixture.components() + component;
    for (const std::vector<double>* block :
         {&mixture.utilities, &mixture.coefficients, &mixture.trait_effects}) {
      if (cell < block->size()) {
        sum += static_cast<long double>(weight) * (*block)[cell];
        break;
      }
      cell -= block->size();
    }
  }
  return static_cast<double>(sum);
}

UserUnits::UserUnits(const Summary& summary)
    : design_(summary.design), items_(summary.items.size()), null_item_(null_item_of(summary.items)) {
  if (!has_null_item() || summary.item_roles.empty()) return;
  // A NULL item that only marks (none) has no utility apart from that constant.
  const std::vector<ItemRoles>& roles = summary.item_roles;
  counts_from_null_ = items_ == 1 || roles[null_item_] != kAsNone ||
                      std::ranges::count_if(roles, [](ItemRoles own) { return (own & kAsNone) != 0; }) > 1;
}

LinearForm UserUnits::total(Item item) const {
  LinearForm form;
  form.add(item, 1);
  for (const ItemAttribute& own : design_.item_attributes) {
    const Feature& feature = design_.features[own.feature];
    const double value = own.values[item];
    if (value == kUnknown) continue;
    feature.level ? form.add(items_ + static_cast<size_t>(value), 1)
                  : form.add(items_ + own.feature, (value - feature.centre) * feature.per_spread());
  }
  return form;
}

LinearForm UserUnits::reference() const {
  if (counts_from_null_) return total(null_item_);
  const double share = 1 / static_cast<double>(items_ - (has_null_item() ? 1 : 0));
  LinearForm form;
  std::vector<long double> features(design_.features.size());
  for (Item item = 0; item < items_; ++item) {
    poll_at(item);
    if (item == null_item_) continue;
    for (const auto& [row, weight] : total(item).terms)
      row < items_ ? form.add(row, share) : void(features[row - items_] += weight);
  }
  for (size_t feature = 0; feature < features.size(); ++feature) {
    if (features[feature] != 0) form.add(items_ + feature, share * static_cast<double>(features[feature]));
  }
  return form;
}

LinearForm UserUnits::coefficient(Word feature) const {
  const Features& features = design_.features;
  LinearForm form = form_of_feature(features, feature, items_);
  if (!features[feature].is_none()) return form;
  // In a panel, (none) is measured from an alternative with every number at its centre and no level.
  for (const Attribute attribute : attributes_of(features)) {
    if (design_.item_attribute(attribute.first) != nullptr) continue;
    for (Word own = attribute.first; own < attribute.end(); ++own)
      form.add(items_ + own, features[own].level ? -1.0 / attribute.count
                                                 : features[own].centre * features[own].per_spread());
  }
  if (has_null_item() && !counts_from_null_) {
    form.add(total(null_item_), 1);
    form.add(reference(), -1);
  }
  return form;
}

LinearForm UserUnits::trait_effect(Word trait) const {
  return form_of_feature(design_.traits, trait, items_ + design_.features.size());
}

std::vector<double> shares_of(const Mixture& mixture, const Panel& panel, size_t person) {
  std::vector<double> own = mixture.shares;
  if (panel.traits == 0) return own;
  for (size_t k = 0; k < own.size(); ++k) {
    own[k] = std::log(own[k]);
    for (size_t trait = 0; trait < panel.traits; ++trait)
      own[k] += panel.trait_of(person, trait) * mixture.trait_effects[trait * own.size() + k];
  }
  softmax(own);
  return own;
}

std::vector<double> average_shares(const Mixture& mixture, const Panel& panel) {
  if (panel.traits == 0) return mixture.shares;
  const size_t components = mixture.components();
  Mixture average(0, components);
  std::ranges::fill(average.shares, 0);
  for (size_t person = 0; person < panel.persons(); ++person) {
    if (person % 64 == 0) poll();
    const std::vector<double> own = shares_of(mixture, panel, person);
    for (size_t k = 0; k < components; ++k) average.shares[k] += panel.weights[person] * own[k];
  }
  average.normalise_shares();
  return average.shares;
}

Model model_of(const Summary& summary, Mixture mixture, std::vector<uint32_t> islands,
               std::vector<double> appearances) {
  Model model{summary.items, {}, std::move(islands), std::move(appearances), {}, summary.design};
  if (summary.design.empty()) {
    model.mixture = std::move(mixture);
    return model;
  }
  const UserUnits units(summary);
  const size_t components = mixture.components();
  const size_t items = summary.items.size();
  Design& design = model.design;
  Mixture& result = model.mixture;
  result.shares = mixture.shares;
  result.coefficients =
      apply_forms(mixture, design.features.size(), [&](Word own) { return units.coefficient(own); });
  result.trait_effects =
      apply_forms(mixture, design.traits.size(), [&](Word own) { return units.trait_effect(own); });
  centre_over_components(result.trait_effects, components);
  if (!design.traits.empty())
    model.central_shares = std::exchange(result.shares, average_shares(mixture, summary.panel));

  result.utilities = apply_forms(mixture, items, [&](Item item) { return units.total(item); });
  const std::vector<double> reference =
      apply_forms(mixture, 1, [&](Word /*only*/) { return units.reference(); });
  for (size_t cell = 0; cell < result.utilities.size(); ++cell)
    result.utilities[cell] -= reference[cell % components];
  model.counts_from_null = units.counts_from_null();
  const Item null_item = null_item_of(summary.items);
  for (const ItemAttribute& own : design.item_attributes) {
    const std::span values(own.values);
    centre_on_items(design.features, own.feature,
                    model.counts_from_null ? values.subspan(null_item, 1) : values);
  }
  if (null_item < items) drop_null_item(model, null_item);
  return model;
}

}  // namespace mmnl
