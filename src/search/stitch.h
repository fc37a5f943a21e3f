#pragma once

#include <optional>

#include "search/multistart.h"

namespace mmnl {

// Where people see different items, an optimum can be right within each stretch of items and still swap two
// components from one stretch to the next. No local step mends that. This fits each region of people alone,
// and joins the fits one by one, each with its components in the order that best matches those joined so far.
// Nothing if there is only one region.
std::optional<Parameters> stitch_regions(const Panel& panel, const Parameters& leader,
                                         const SearchOptions& options);

// Whether there are several regions.
bool has_regions(const Panel& panel, size_t components);

}  // namespace mmnl
