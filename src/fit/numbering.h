#pragma once

#include <utility>
#include <vector>

#include "model/mixture.h"

namespace mmnl {

// Orders the components so that each has the number of the one it continues in `previous`, a mixture over the
// same items. New components take the numbers that are left, in the order given. With fewer components than
// before, so do those whose numbers no longer exist.
Mixture keep_numbers(const Mixture& found, const Mixture& previous);

// For a result of keep_numbers: the components whose numbers no longer exist, as (previous, present) numbers.
std::vector<std::pair<size_t, size_t>> moved_numbers(const Mixture& numbered, const Mixture& previous);

}  // namespace mmnl
