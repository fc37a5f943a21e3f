#pragma once

#include "summary/summary.h"

namespace mmnl {

// Attributes and traits whose coefficients only the prior decides, by their first features.
struct Unmeasurable {
  std::vector<Word> constant;  // within every task, or over all people
  std::vector<Word> combined;  // each is a combination of others
};

// Both take a standardised summary. The items' own attributes are not listed.
Unmeasurable find_unmeasurable_attributes(const Summary& summary);
Unmeasurable find_unmeasurable_traits(const Summary& summary);

}  // namespace mmnl
