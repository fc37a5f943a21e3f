#pragma once

#include "search/search.h"
#include "summary/summary.h"

namespace mmnl {

// Requests that the data cannot answer. Each throws an error that names the cause and the way out.

[[noreturn]] void refuse_null_summary();

void require_usable_rows(const Summary& summary);

// Throws if there are attributes or traits.
void refuse_spectral_design(const Design& design);

// What every respondent gave, if that is too little to show components. Otherwise null.
const char* lone_answer(const Counts& counts);

// The most components that the rows could tell apart.
size_t most_components(const Evidence& evidence);

// Also checks that the fit has the memory it needs.
void require_answerable(const Evidence& evidence, size_t components, double prior);

}  // namespace mmnl
