#include "summary/design.h"

#include <algorithm>

#include "base/host.h"

namespace mmnl {
namespace {

[[noreturn]] void refuse_mixed_type(std::string_view name, std::string_view noun) {
  throw Error(
      Fault::wrong_type, concat(noun, ' ', quoted_id(name), " is a number in one place and text in another"),
      "A number has one coefficient, and text has one for each level. Cast it to one of them everywhere.");
}

void write_features(const Features& features, ByteWriter& out) {
  out.put<uint64_t>(features.size());
  for (const Feature& feature : features) {
    out.put_array(feature.name);
    out.put<uint8_t>(feature.level ? 1 : 0);
    if (feature.level) out.put_array(*feature.level);
    out.put(feature.centre);
    out.put(feature.spread);
    out.put<uint8_t>(feature.is_measurable ? 1 : 0);
  }
}

size_t read_feature_count(ByteReader& in) {
  const auto count = in.get<uint64_t>();
  in.require(count <= kMaxFeatures, "it has too many attributes");
  return count;
}

Features read_features(ByteReader& in) {
  Features features(read_feature_count(in));
  for (Feature& feature : features) {
    in.get_array(feature.name);
    if (in.get<uint8_t>() != 0) in.get_array(feature.level.emplace());
    feature.centre = in.get<double>();
    feature.spread = in.get<double>();
    feature.is_measurable = in.get<uint8_t>() != 0;
  }
  return features;
}

const char* flaw_of(const Features& features) {
  if (features.size() > kMaxFeatures || attributes_of(features).size() > kMaxAttributes)
    return "it has too many attributes";
  for (size_t place = 0; place < features.size(); ++place) {
    const Feature& feature = features[place];
    if (feature.name.empty() || feature.name.find('\0') != std::string::npos ||
        (feature.is_none() && feature.level))
      return "an attribute is misnamed";
    if (!is_attribute_value(feature.centre) || feature.spread < 0 || !is_attribute_value(feature.spread / 4))
      return "an attribute's centre or spread is out of range";
    if (place == 0) continue;
    const Feature& before = features[place - 1];
    if (!comes_before(before, feature) || (before.name == feature.name && !before.level))
      return "an attribute is repeated or out of order";
  }
  return nullptr;
}

bool fits_its_attribute(const ItemAttribute& own, const Features& features, size_t items) {
  if (own.feature >= features.size() || features[own.feature].is_none() || own.values.size() != items)
    return false;
  const Attribute attribute = attribute_with(features, own.feature);
  return attribute.first == own.feature && std::ranges::all_of(own.values, [&](double value) {
           return is_value_of(features, attribute, value);
         });
}

}  // namespace

bool comes_before(const Feature& a, const Feature& b) {
  return a.is_none() != b.is_none() ? b.is_none() : std::tie(a.name, a.level) < std::tie(b.name, b.level);
}

Word none_of(const Features& features) {
  return !features.empty() && features.back().is_none() ? static_cast<Word>(features.size() - 1) : kNoFeature;
}

std::vector<Attribute> attributes_of(const Features& features) {
  std::vector<Attribute> attributes;
  for (Word place = 0; place < features.size() && !features[place].is_none(); ++place) {
    if (place == 0 || features[place].name != features[place - 1].name) attributes.push_back({place, 0});
    ++attributes.back().count;
  }
  return attributes;
}

Attribute attribute_with(const Features& features, Word feature) {
  return features[feature].level ? find_attribute(features, features[feature].name) : Attribute{feature, 1};
}

Attribute find_attribute(const Features& features, std::string_view name) {
  const auto end = features.end() - (none_of(features) == kNoFeature ? 0 : 1);
  const auto first =
      std::partition_point(features.begin(), end, [&](const Feature& own) { return own.name < name; });
  const auto last = std::partition_point(first, end, [&](const Feature& own) { return own.name == name; });
  return {static_cast<Word>(first - features.begin()), static_cast<Word>(last - first)};
}

Word find_level(const Features& features, Attribute attribute, std::string_view level) {
  const auto end = features.begin() + attribute.end();
  const auto found = std::partition_point(features.begin() + attribute.first, end,
                                          [&](const Feature& own) { return own.level < level; });
  return found != end && found->level == level ? static_cast<Word>(found - features.begin()) : kNoFeature;
}

std::vector<Word> match_features(const Features& features, const Features& in, std::string_view noun) {
  std::vector<Word> places;
  for (const Feature& feature : features) {
    const Attribute found = find_attribute(in, feature.name);
    if (found.count == 0) {
      places.push_back(feature.is_none() ? none_of(in) : kNoFeature);
      continue;
    }
    if (in[found.first].is_number() != feature.is_number()) refuse_mixed_type(feature.name, noun);
    places.push_back(feature.level ? find_level(in, found, *feature.level) : found.first);
  }
  return places;
}

void check_features(const Features& features, std::string_view noun) {
  const std::vector<Attribute> attributes = attributes_of(features);
  if (attributes.size() > kMaxAttributes) {
    throw Error(
        Fault::limit,
        concat("there are ", attributes.size(), ' ', noun, "s, more than the limit of ", kMaxAttributes),
        "Check that each name is a constant, and comes before its value.");
  }
  for (const Attribute attribute : attributes) {
    const Feature& first = features[attribute.first];
    if (attribute.count > 1 && !first.level) refuse_mixed_type(first.name, noun);
  }
}

void refuse_many_features(std::string_view name, std::string_view noun) {
  throw Error(
      Fault::limit,
      concat(noun, ' ', quoted_id(name), " takes the levels past the limit of ", kMaxFeatures, " in all"),
      "Text has a coefficient for each distinct value. Cast a number that is stored as text, and group "
      "rare values together.");
}

void check_attribute_name(std::string_view name, std::string_view noun) {
  if (!name.empty() && name != kNoneName) return;
  throw Error(Fault::invalid_value, concat("no ", noun, " can be named ", quoted_id(name)),
              "Choose another name.");
}

void refuse_repeated_name(std::string_view name, std::string_view noun) {
  throw Error(Fault::invalid_value, concat(noun, ' ', quoted_id(name), " is given twice"),
              "Give each its own name.");
}

void refuse_attribute_value(std::string_view name, double value, std::string_view noun) {
  throw Error(Fault::out_of_range,
              concat(noun, ' ', quoted_id(name), " must be a number within ", kMaxAttributeValue,
                     " of 0, not ", number_text(value)),
              "Use NULL for a missing value.");
}

bool is_value_of(const Features& features, Attribute attribute, double value) {
  if (value == kUnknown) return true;
  if (!features[attribute.first].level) return is_attribute_value(value);
  return value >= attribute.first && value < attribute.end() && value == std::floor(value);
}

Item null_item_of(const Names& items) {
  // Only an empty id comes before it in canonical order.
  for (Item item = 0; item < std::min<size_t>(2, items.size()); ++item) {
    if (items[item] == kNullItem) return item;
  }
  return static_cast<Item>(items.size());
}

const ItemAttribute* Design::item_attribute(Word first_feature) const {
  const auto found =
      std::partition_point(item_attributes.begin(), item_attributes.end(),
                           [&](const ItemAttribute& own) { return own.feature < first_feature; });
  return found != item_attributes.end() && found->feature == first_feature ? &*found : nullptr;
}

void Design::write(ByteWriter& out) const {
  write_features(features, out);
  write_features(traits, out);
  out.put<uint64_t>(item_attributes.size());
  for (const ItemAttribute& own : item_attributes) {
    out.put(own.feature);
    out.put_array(own.values);
  }
}

Design Design::read(ByteReader& in) {
  Design design{read_features(in), read_features(in), {}};
  design.item_attributes.resize(read_feature_count(in));
  for (ItemAttribute& own : design.item_attributes) {
    own.feature = in.get<Word>();
    in.get_array(own.values);
  }
  return design;
}

const char* Design::flaw(size_t items) const {
  for (const Features* list : {&features, &traits}) {
    if (const char* found = flaw_of(*list)) return found;
  }
  if (none_of(traits) != kNoFeature) return "a trait is misnamed";
  for (size_t place = 0; place < item_attributes.size(); ++place) {
    poll();
    if (!fits_its_attribute(item_attributes[place], features, items) ||
        (place > 0 && item_attributes[place - 1].feature >= item_attributes[place].feature))
      return "its items' attributes do not match its items";
  }
  return nullptr;
}

}  // namespace mmnl
