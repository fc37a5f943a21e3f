#include "attributes/standardise.h"

#include <numeric>

#include "attributes/measures.h"
#include "base/pacer.h"
#include "base/threads.h"
#include "summary/canonical.h"
#include "summary/stored_attributes.h"

namespace mmnl {
namespace {

// Only a row of almost no weight can lie further out.
constexpr double kMostSpreads = 1e9;

float in_spreads(double gap, double per_spread) {
  return static_cast<float>(std::clamp(gap * per_spread, -kMostSpreads, kMostSpreads));
}

// A row's numbers count from its own mean, which changes no probability. Beside (none) they count from their
// centre. A row that lacks an attribute of its items, as a plain row does, is given it.
class RowStandardiser {
 public:
  explicit RowStandardiser(const Design& design) : design_(design), none_(none_of(design.features)) {
    for (const Feature& feature : design.features) per_spread_.push_back(feature.per_spread());
    for (const ItemAttribute& own : design.item_attributes)
      owned_.push_back(attribute_with(design.features, own.feature));
  }

  size_t length_of(Row row) {
    find_lacking(row);
    const size_t stored = row.length() - (row.has_attributes() ? 2 * row.attributes().numbers() : 0);
    const size_t added =
        lacking_numbers_.size() + row.size() * (lacking_numbers_.size() + lacking_levels_.size());
    return stored + added + (added > 0 && !row.has_attributes() ? 2 : 0);
  }

  Word* write(Row row, Word* place) {
    find_lacking(row);
    if (!row.has_attributes() && owned_.empty()) return std::copy_n(row.words(), row.length(), place);
    static constexpr std::array<Word, 2> kNoAttributes{};
    const RowAttributes own =
        row.has_attributes() ? row.attributes() : RowAttributes(kNoAttributes.data(), row.size());
    *place++ = (row.header() | Row::kHasAttributes) & ~Row::kHasOrigins;
    place = std::copy_n(row.words() + 1, row.answer_length() - 1, place);
    *place++ = static_cast<Word>(own.numbers() + lacking_numbers_.size());
    *place++ = static_cast<Word>(own.levels() + lacking_levels_.size());
    for (size_t number = 0; number < own.numbers(); ++number) *place++ = own.feature_of(number);
    for (const ItemAttribute* lacking : lacking_numbers_) *place++ = lacking->feature;
    place = write_numbers(row, own, place);
    for (size_t index = 0; index < row.size() && own.levels() + lacking_levels_.size() > 0; ++index) {
      place = std::copy_n(own.levels_of(index).data(), own.levels(), place);
      for (const ItemAttribute* lacking : lacking_levels_) {
        const double level = lacking->values[row.items()[index]];
        *place++ = level == kUnknown ? kNoFeature : static_cast<Word>(level);
      }
    }
    return std::copy(row.words() + row.pattern_length(), row.words() + row.length(), place);
  }

 private:
  static bool has_attribute(Row row, Attribute attribute) {
    if (!row.has_attributes()) return false;
    const RowAttributes own = row.attributes();
    for (size_t number = 0; number < own.numbers(); ++number) {
      if (own.feature_of(number) == attribute.first) return true;
    }
    const std::span levels(own.levels_of(0).data(), row.size() * own.levels());
    return std::any_of(levels.begin(), levels.end(), [&](Word level) { return attribute.holds(level); });
  }

  void find_lacking(Row row) {
    pacer_.advance(row.size() * (1 + owned_.size()));
    lacking_numbers_.clear();
    lacking_levels_.clear();
    for (size_t index = 0; index < owned_.size(); ++index) {
      if (has_attribute(row, owned_[index])) continue;
      (design_.features[owned_[index].first].level ? lacking_levels_ : lacking_numbers_)
          .push_back(&design_.item_attributes[index]);
    }
  }

  Word* write_numbers(Row row, RowAttributes own, Word* place) {
    const size_t numbers = own.numbers();
    bool has_none = false;
    zeros_.assign(numbers, 0);
    factors_.resize(numbers);
    for (size_t index = 0; index < row.size(); ++index) {
      has_none |= is_none_at(own, index, none_);
      for (size_t number = 0; number < numbers; ++number)
        zeros_[number] += static_cast<double>(own.value(index, number));
    }
    const double share = 1 / static_cast<double>(row.size());
    for (size_t number = 0; number < numbers; ++number) {
      const Word feature = own.feature_of(number);
      zeros_[number] =
          has_none ? design_.features[feature].centre - origin_of(row, number) : zeros_[number] * share;
      factors_[number] = per_spread_[feature];
    }
    for (size_t index = 0; index < row.size(); ++index) {
      for (size_t number = 0; number < numbers; ++number)
        place[number] = std::bit_cast<Word>(
            in_spreads(static_cast<double>(own.value(index, number)) - zeros_[number], factors_[number]));
      if (has_none && is_none_at(own, index, none_)) std::fill_n(place, numbers, 0);
      place += numbers;
      for (const ItemAttribute* lacking : lacking_numbers_) {
        const double value = lacking->values[row.items()[index]];
        const double gap = value == kUnknown ? 0 : value - design_.features[lacking->feature].centre;
        *place++ = std::bit_cast<Word>(in_spreads(gap, per_spread_[lacking->feature]));
      }
    }
    return place;
  }

  const Design& design_;
  Word none_;
  std::vector<double> per_spread_;
  std::vector<Attribute> owned_;  // by the items
  std::vector<const ItemAttribute*> lacking_numbers_;
  std::vector<const ItemAttribute*> lacking_levels_;
  std::vector<double> zeros_;  // the stored value of each number that becomes 0
  std::vector<double> factors_;
  Pacer pacer_;
};

void standardise_rows(const Design& design, Panel& panel) {
  constexpr size_t kPersonsPerSlice = 1024;
  Buffer<size_t> starts(panel.starts.size(), 0);
  parallel_slices(panel.persons(), kPersonsPerSlice, [&](size_t first, size_t last) {
    RowStandardiser standardiser(design);
    for (size_t person = first; person < last; ++person) {
      for (const Row row : panel.rows_of(person)) starts[person + 1] += standardiser.length_of(row);
    }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  check_summary_words(starts.back());
  require_memory(static_cast<double>(starts.back() * sizeof(Word)), "standardising the attributes");
  Buffer<Word> words(starts.back());
  parallel_slices(panel.persons(), kPersonsPerSlice, [&](size_t first, size_t last) {
    RowStandardiser standardiser(design);
    Word* place = words.data() + starts[first];
    for (const Row row :
         Rows({panel.words.data() + panel.starts[first], panel.words.data() + panel.starts[last]}))
      place = standardiser.write(row, place);
  });
  panel.words = std::move(words);
  panel.starts.assign(starts.begin(), starts.end());
  panel.features = design.features.size();
}

// An unknown trait is average.
void standardise_traits(const Features& traits, const Buffer<double>& stored, Panel& panel) {
  require_memory(static_cast<double>(panel.named * traits.size() * sizeof(float)),
                 "standardising the traits");
  panel.traits = traits.size();
  panel.trait_values.resize(panel.named * traits.size());
  const std::vector<Attribute> columns = attributes_of(traits);
  float* place = panel.trait_values.data();
  Pacer pacer;
  for (size_t cell = 0; cell < stored.size(); ++cell) {
    const Attribute column = columns[cell % columns.size()];
    pacer.advance(column.count);
    for (Word own = column.first; own < column.end(); ++own) {
      const Feature& trait = traits[own];
      const double value = trait.level ? static_cast<double>(stored[cell] == own) : stored[cell];
      *place++ = stored[cell] == kUnknown ? 0 : in_spreads(value - trait.centre, trait.per_spread());
    }
  }
}

Buffer<double> adopted_traits(const Summary& summary, const Features& traits,
                              const std::vector<Word>& numbers) {
  const std::vector<Attribute> own = attributes_of(summary.design.traits);
  const std::vector<Attribute> columns = attributes_of(traits);
  require_memory(static_cast<double>(summary.panel.named * columns.size() * sizeof(double)),
                 "listing the traits");
  Buffer<double> values(summary.panel.named * columns.size(), kUnknown);
  for (size_t from = 0, to = 0; from < own.size(); ++from) {
    while (!columns[to].holds(numbers[own[from].first])) ++to;
    for (size_t person = 0; person < summary.panel.named; ++person) {
      poll_at(person);
      const double value = summary.trait_values[person * own.size() + from];
      const bool is_level = value != kUnknown && traits[columns[to].first].level;
      values[person * columns.size() + to] = is_level ? numbers[static_cast<size_t>(value)] : value;
    }
  }
  return values;
}

}  // namespace

Summary standardise(Summary summary) {
  if (summary.design.empty()) return summary;
  Measures measures = measure_attributes(summary);
  standardise_by(measured_design(summary.design, measures), summary);
  summary.item_roles = std::move(measures.items.roles);
  return summary;
}

void standardise_by(Design design, Summary& summary) {
  if (!design.features.empty()) standardise_rows(design, summary.panel);
  standardise_traits(design.traits, summary.trait_values, summary.panel);
  summary.design = std::move(design);
}

bool adopt_names(const Design& design, Summary& summary) {
  const std::vector<Word> features = match_features(summary.design.features, design.features, "attribute");
  const std::vector<Word> traits = match_features(summary.design.traits, design.traits, "trait");
  for (const std::vector<Word>* places : {&features, &traits}) {
    if (std::find(places->begin(), places->end(), kNoFeature) != places->end()) return false;
  }
  if (features.size() < design.features.size()) {
    Buffer<Word>& words = summary.panel.words;
    for (size_t start = 0, rows = 0; start < words.size(); start += Row(&words[start]).length()) {
      poll_at(rows++);
      renumber_features(&words[start], features);
    }
  }
  if (traits.size() < design.traits.size())
    summary.trait_values = adopted_traits(summary, design.traits, traits);
  summary.design = {};
  for (const Feature& own : design.features) summary.design.features.push_back({own.name, own.level});
  for (const Feature& own : design.traits) summary.design.traits.push_back({own.name, own.level});
  return true;
}

}  // namespace mmnl
