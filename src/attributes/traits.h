#pragma once

#include <functional>

#include "attributes/named_value.h"
#include "summary/summary.h"

namespace mmnl {

// One trait of the listed respondents: value_at(place) is that of the one listed there.
struct TraitColumn {
  std::string_view name;
  std::function<NamedValue(size_t place)> value_at;
};

// Gives a stored summary's respondents these traits, in place of any of the same names. Ids that the summary
// does not hold are ignored. Throws unless everyone with any weight gets one value of each.
void apply_traits(Summary& summary, const Names& respondents, std::span<const TraitColumn> columns);

// Throws if a respondent of a resolved summary lacks one, as a merge can leave them.
void require_every_trait(const Summary& summary);

}  // namespace mmnl
