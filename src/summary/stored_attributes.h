#pragma once

#include <algorithm>
#include <span>

#include "summary/design.h"

// A stored row's attributes are laid out as a panel's, but each number is its excess over an origin: the
// least in the row. The origins follow as doubles. So a float loses nothing to a large offset, and a row's
// words do not depend on any other row. A row with a (none) alternative marks it in a last column of levels.
namespace mmnl {

inline double origin_of(Row row, size_t number) {
  double origin;
  std::memcpy(&origin, row.words() + row.answer_length() + row.attributes().length() + 2 * number,
              sizeof origin);
  return origin;
}

// `none` is none_of() the summary's features.
inline bool is_none_at(RowAttributes attributes, size_t place, Word none) {
  return none != kNoFeature && attributes.levels() > 0 && attributes.levels_of(place).back() == none;
}

// How the values of one alternative lie: its numbers, then its levels' codes, as doubles.
struct ValueLayout {
  std::span<const Word> numbers;  // their features
  size_t levels = 0;
  const Word* level_features = nullptr;  // by code
  Word none = kNoFeature;

  [[nodiscard]] size_t most_words(size_t alternatives) const {
    return 2 + 3 * numbers.size() + alternatives * (numbers.size() + levels + 1);
  }
};

// Gives attributes to a row that has none, and no `times`. `values` go with its items, and are null for
// (none).
inline void append_attributes(Word* row, const ValueLayout& layout, std::span<const double* const> values) {
  const size_t numbers = layout.numbers.size();
  const bool has_none = std::find(values.begin(), values.end(), nullptr) != values.end();
  const size_t levels = layout.levels + (has_none ? 1 : 0);
  Word* place = row + Row(row).answer_length();
  row[0] |= Row::kHasAttributes | Row::kHasOrigins;
  *place++ = static_cast<Word>(numbers);
  *place++ = static_cast<Word>(levels);
  place = std::copy(layout.numbers.begin(), layout.numbers.end(), place);
  Word* origins = place + values.size() * (numbers + levels);
  for (size_t number = 0; number < numbers; ++number) {
    double origin = kMaxAttributeValue;
    for (const double* own : values) origin = own == nullptr ? origin : std::min(origin, own[number]);
    std::memcpy(origins + 2 * number, &origin, sizeof origin);
    for (size_t index = 0; index < values.size(); ++index) {
      const double excess = values[index] == nullptr ? 0 : values[index][number] - origin;
      place[index * numbers + number] = std::bit_cast<Word>(static_cast<float>(excess));
    }
  }
  place += values.size() * numbers;
  for (const double* own : values) {
    for (size_t level = 0; level < layout.levels; ++level)
      *place++ =
          own == nullptr ? kNoFeature : layout.level_features[static_cast<size_t>(own[numbers + level])];
    if (has_none) *place++ = own == nullptr ? layout.none : kNoFeature;
  }
}

// Replaces each feature of a row, if it has any, by renumber(feature).
template <class Renumber>
void renumber_features(Word* words, const Renumber& renumber) {
  const Row row(words);
  if (!row.has_attributes()) return;
  const RowAttributes attributes = row.attributes();
  Word* first = words + row.answer_length();
  for (Word& feature : std::span(first + 2, attributes.numbers())) feature = renumber(feature);
  for (Word& level : std::span(first, attributes.length()).last(row.size() * attributes.levels()))
    level = level == kNoFeature ? level : renumber(level);
}

inline void renumber_features(Word* words, const std::vector<Word>& numbers) {
  renumber_features(words, [&](Word feature) { return numbers[feature]; });
}

}  // namespace mmnl
