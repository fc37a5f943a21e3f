#include "attributes/measures.h"

#include <atomic>

#include "base/pacer.h"
#include "base/threads.h"
#include "summary/stored_attributes.h"

namespace mmnl {
namespace {

class RowMeasurer {
 public:
  RowMeasurer(const Features& features, std::vector<ItemRoles>& roles)
      : none_(none_of(features)), roles_(roles) {
    sums.features.resize(features.size());
  }

  FeatureSums sums;

  void add(Row row, double weight) {
    if (row.form() == Form::ballot) mark(0, kOnBallots);
    if (!row.has_attributes()) return;
    const RowAttributes attributes = row.attributes();
    const size_t numbers = attributes.numbers();
    totals_.assign(2 * numbers, 0);
    double described = 0;
    for (size_t place = 0; place < row.size(); ++place) {
      const bool is_none = is_none_at(attributes, place, none_);
      mark(row.items()[place], is_none ? kAsNone : kWithValues);
      if (is_none) continue;
      ++described;
      for (size_t number = 0; number < numbers; ++number) {
        const double value = attributes.value(place, number);
        totals_[number] += value;
        totals_[numbers + number] += value * value;
      }
    }
    if (described == 0) return;
    const auto size = static_cast<double>(row.size());
    for (size_t number = 0; number < numbers; ++number) {
      NumberSums& own = sums.features[attributes.feature_of(number)];
      const double excess = totals_[number] / described;
      const double mean = std::min(origin_of(row, number) + excess, kMaxAttributeValue);
      own.within += weight * std::max(0.0, totals_[numbers + number] - excess * totals_[number]);
      own.freedom += weight * (size - 1);
      own.tasks += {weight, mean, 0};
      own.beside_none += {weight * described * (size - described) / size, mean, 0};
    }
  }

 private:
  void mark(Item item, ItemRoles role) {
    const std::atomic_ref own(roles_[item]);
    if ((own.load(std::memory_order_relaxed) & role) == 0) own.fetch_or(role, std::memory_order_relaxed);
  }

  Word none_;
  std::vector<ItemRoles>& roles_;
  std::vector<double> totals_;  // of each number, then of their squares
};

FeatureSums measure_rows(const Summary& summary, std::vector<ItemRoles>& roles) {
  constexpr size_t kWordsPerPart = 200'000;
  const Panel& panel = summary.panel;
  std::vector<FeatureSums> parts(std::min<size_t>(32, 1 + panel.words.size() / kWordsPerPart));
  parallel_for(parts.size(), [&](size_t part) {
    RowMeasurer measurer(summary.design.features, roles);
    Pacer pacer;
    for (size_t person = panel.persons() * part / parts.size();
         person < panel.persons() * (part + 1) / parts.size(); ++person) {
      for (const Row row : panel.rows_of(person)) {
        pacer.advance(row.length());
        measurer.add(row, panel.weights[person] * row.times());
      }
    }
    parts[part] = std::move(measurer.sums);
  });
  for (const FeatureSums& part : std::span(parts).subspan(1)) parts[0] += part;
  return std::move(parts[0]);
}

std::vector<MeanAndSquares> measure_traits(const Summary& summary) {
  const Features& traits = summary.design.traits;
  const std::vector<Attribute> columns = attributes_of(traits);
  std::vector<MeanAndSquares> sums(traits.size());
  for (size_t cell = 0; cell < summary.trait_values.size(); ++cell) {
    poll_at(cell);
    const double value = summary.trait_values[cell];
    const Word first = columns[cell % columns.size()].first;
    if (value != kUnknown)
      sums[traits[first].level ? static_cast<size_t>(value) : first] +=
          {summary.panel.weights[cell / columns.size()], value, 0};
  }
  return sums;
}

// False if the row contradicts an item's range.
bool narrow_ranges(Row row, Attribute attribute, Word none, std::vector<ValueRange>& ranges) {
  const RowAttributes attributes = row.attributes();
  size_t number = 0;
  while (number < attributes.numbers() && attributes.feature_of(number) != attribute.first) ++number;
  bool agrees = true;
  for (size_t place = 0; place < row.size(); ++place) {
    ValueRange& range = ranges[row.items()[place]];
    for (const Word level : attributes.levels_of(place)) {
      if (attribute.holds(level))
        agrees &= range.narrow({static_cast<double>(level), static_cast<double>(level)});
    }
    if (number == attributes.numbers() || is_none_at(attributes, place, none)) continue;
    const double excess = attributes.value(place, number);
    const double value = origin_of(row, number) + excess;
    const double rounding = excess == 0 ? 0 : excess * 0x1p-23 + std::abs(value) * 0x1p-51;
    agrees &= range.narrow({value - rounding, value + rounding});
  }
  return agrees;
}

std::vector<ValueRange> ranges_of(const Panel& panel, Attribute attribute, Word none) {
  require_memory(static_cast<double>(panel.items * sizeof(ValueRange)), "listing the items' attributes");
  std::vector<ValueRange> ranges(panel.items);
  Pacer pacer;
  for (const Row row : Rows(panel.words)) {
    pacer.advance(row.length());
    if (row.has_attributes() && !narrow_ranges(row, attribute, none, ranges)) return {};
  }
  return ranges;
}

void scale_number(Feature& feature, const NumberSums& sums) {
  feature.centre = sums.tasks.mean;
  // (none) stands at the centre.
  const double gap = sums.beside_none.mean - feature.centre;
  const double squares = sums.within + sums.beside_none.squares + sums.beside_none.weight * gap * gap;
  feature.spread = squares > 0 ? std::sqrt(squares / sums.freedom) : 0;
}

// A level's centre is the share of people who have it.
void scale_traits(Features& traits, const std::vector<MeanAndSquares>& sums) {
  for (const Attribute trait : attributes_of(traits)) {
    double people = 0;
    for (Word own = trait.first; own < trait.end(); ++own) people += sums[own].weight;
    for (Word own = trait.first; own < trait.end() && people > 0; ++own) {
      traits[own].centre = traits[own].level ? sums[own].weight / people : sums[own].mean;
      if (!traits[own].level) traits[own].spread = std::sqrt(sums[own].squares / people);
    }
  }
}

// Empty unless they tell some items apart.
std::vector<double> values_in(const std::vector<ValueRange>& ranges) {
  std::vector<double> values;
  values.reserve(ranges.size());
  ValueRange all;
  bool are_equal = true;
  for (const ValueRange& range : ranges) {
    poll_at(values.size());
    are_equal &= all.narrow(range);
    const double middle = std::clamp((range.low + range.high) / 2, -kMaxAttributeValue, kMaxAttributeValue);
    values.push_back(std::isinf(range.low) ? kUnknown : middle);
  }
  return are_equal ? std::vector<double>() : values;
}

}  // namespace

void FeatureSums::operator+=(const FeatureSums& other) {
  for (size_t index = 0; index < features.size(); ++index) {
    features[index].tasks += other.features[index].tasks;
    features[index].beside_none += other.features[index].beside_none;
    features[index].within += other.features[index].within;
    features[index].freedom += other.features[index].freedom;
  }
  for (size_t index = 0; index < traits.size(); ++index) traits[index] += other.traits[index];
}

void ItemMeasures::operator+=(const ItemMeasures& other) {
  for (size_t item = 0; item < roles.size(); ++item) roles[item] |= other.roles[item];
  for (size_t index = 0; index < ranges.size(); ++index) {
    poll();
    bool agrees = !ranges[index].empty() && !other.ranges[index].empty();
    for (size_t item = 0; agrees && item < roles.size(); ++item)
      agrees = ranges[index][item].narrow(other.ranges[index][item]);
    if (!agrees) ranges[index] = {};
  }
}

Measures measure_attributes(const Summary& summary) {
  const Features& features = summary.design.features;
  Measures measures;
  if (!features.empty()) {
    measures.items.roles.resize(summary.panel.items);
    measures.sums = measure_rows(summary, measures.items.roles);
  }
  measures.sums.traits = measure_traits(summary);
  const std::vector<Attribute> attributes = attributes_of(features);
  measures.items.ranges.resize(attributes.size());
  parallel_slices(attributes.size(), summary.panel.items < 1000 ? attributes.size() + 1 : 1,
                  [&](size_t first, size_t last) {
                    for (; first < last; ++first)
                      measures.items.ranges[first] =
                          ranges_of(summary.panel, attributes[first], none_of(features));
                  });
  return measures;
}

Design measured_design(Design design, const Measures& measures) {
  scale_traits(design.traits, measures.sums.traits);
  // A ballot has no room for its items' attributes. And an item that is sometimes (none) varies in all.
  const bool items_can_own = std::none_of(
      measures.items.roles.begin(), measures.items.roles.end(),
      [](ItemRoles roles) { return (roles & kOnBallots) != 0 || roles == (kWithValues | kAsNone); });
  size_t index = 0;
  for (const Attribute attribute : attributes_of(design.features)) {
    Feature& feature = design.features[attribute.first];
    if (feature.is_number()) scale_number(feature, measures.sums.features[attribute.first]);
    std::vector<double> values = values_in(measures.items.ranges[index++]);
    if (items_can_own && !values.empty() && feature.spread > 0)
      design.item_attributes.push_back({attribute.first, std::move(values)});
  }
  return design;
}

}  // namespace mmnl
