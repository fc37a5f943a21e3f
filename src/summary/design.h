#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.h"
#include "summary/row.h"

namespace mmnl {

// The id of a NULL item in a summary, which no text can spell.
inline constexpr std::string_view kNullItem{"\0", 1};
// The constant of the alternatives whose values are all NULL.
inline constexpr std::string_view kNoneName = "(none)";
// A trait of a respondent, or an attribute of an item, that was never given.
inline constexpr double kUnknown = HUGE_VAL;

inline constexpr size_t kMaxAttributes = 500;
inline constexpr size_t kMaxFeatures = 5000;
// A float must hold the difference of any two values.
inline constexpr double kMaxAttributeValue = 1e30;

// What has one coefficient: a number, one level of a text, or (none).
struct Feature {
  std::string name;
  std::optional<std::string> level;
  // A panel holds (value - centre) / spread. A spread of 0 says that the value never varies.
  double centre = 0;
  double spread = 1;
  bool is_measurable = true;  // false in a model if only the prior decided its coefficient

  [[nodiscard]] bool is_none() const { return name == kNoneName; }
  [[nodiscard]] bool is_number() const { return !level && !is_none(); }
  [[nodiscard]] double per_spread() const { return spread > 0 ? 1 / spread : 0; }

  bool operator==(const Feature&) const = default;
};

// In order of name and then of level, with (none) last.
using Features = std::vector<Feature>;
bool comes_before(const Feature& a, const Feature& b);

inline constexpr Word kNoFeature = RowAttributes::kNoLevel;
Word none_of(const Features& features);

// The features of one name.
struct Attribute {
  Word first;
  Word count;

  [[nodiscard]] Word end() const { return first + count; }
  [[nodiscard]] bool holds(Word feature) const { return feature - first < count; }
};

// Without (none).
std::vector<Attribute> attributes_of(const Features& features);
Attribute attribute_with(const Features& features, Word feature);
// Its count is 0 if there is none.
Attribute find_attribute(const Features& features, std::string_view name);
Word find_level(const Features& features, Attribute attribute, std::string_view level);

// The place in `in` of each feature, or kNoFeature. Throws if a name is a number in one and text in the
// other. Here and below, `noun` is "attribute" or "trait".
std::vector<Word> match_features(const Features& features, const Features& in, std::string_view noun);

// Throws if a name is both a number and text, or if a limit is passed.
void check_features(const Features& features, std::string_view noun);
[[noreturn]] void refuse_many_features(std::string_view name, std::string_view noun);

void check_attribute_name(std::string_view name, std::string_view noun);
[[noreturn]] void refuse_repeated_name(std::string_view name, std::string_view noun);
[[noreturn]] void refuse_attribute_value(std::string_view name, double value, std::string_view noun);
inline bool is_attribute_value(double value) { return std::abs(value) <= kMaxAttributeValue; }

// Whether a stored value is a number of the attribute, a feature of its levels, or kUnknown.
bool is_value_of(const Features& features, Attribute attribute, double value);

// How rows have named an item, as a set of these.
using ItemRoles = uint8_t;
inline constexpr ItemRoles kWithValues = 1;
inline constexpr ItemRoles kAsNone = 2;
inline constexpr ItemRoles kOnBallots = 4;  // one item stands for them all

// The place of the NULL item in a summary's items, or their number if it is not there.
Item null_item_of(const Names& items);

// An attribute that never varies within an item.
struct ItemAttribute {
  Word feature;                // its first
  std::vector<double> values;  // of each item: a number, a level's feature, or kUnknown

  bool operator==(const ItemAttribute&) const = default;
};

// What a summary's rows and people, or a model's coefficients, have besides items. A stored summary has only
// the names.
struct Design {
  Features features;
  Features traits;
  std::vector<ItemAttribute> item_attributes;  // in the features' order

  [[nodiscard]] bool empty() const { return features.empty() && traits.empty(); }
  [[nodiscard]] const ItemAttribute* item_attribute(Word first_feature) const;

  void write(ByteWriter& out) const;
  static Design read(ByteReader& in);
  // What would make it unsafe over this many items, or null.
  [[nodiscard]] const char* flaw(size_t items) const;

  bool operator==(const Design&) const = default;
};

}  // namespace mmnl
