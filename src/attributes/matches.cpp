#include "attributes/matches.h"

#include <array>

#include "summary/stored_attributes.h"

namespace mmnl {

bool MatchAttributes::are_usable(NamedValues values, Accumulator& rows) {
  for (const NamedValue& value : values) {
    require_match_value(value);
    if (value.is_null) rows.null_values.count(value.name, 1);
  }
  if (count_nulls(values) == 0) return true;
  ++rows.tally.skipped_null;
  return false;
}

Row MatchAttributes::attach(Row match, Code a, NamedValues values, Accumulator& rows) {
  features_.clear();
  values_.clear();
  for (const NamedValue& value : values) {
    features_.push_back(rows.features.code_of(value.name));
    values_.push_back(value.number);
  }
  values_.resize(2 * values.size());
  const ValueLayout layout{features_};
  words_.resize(match.length() + layout.most_words(2));
  write_row(match, 1, words_.data());
  std::array<const double*, 2> sides{values_.data(), values_.data() + values.size()};
  if (match.items()[0] != a) std::swap(sides[0], sides[1]);
  append_attributes(words_.data(), layout, sides);
  return Row(words_.data());
}

}  // namespace mmnl
