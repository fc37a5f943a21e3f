#pragma once

#include <span>

#include "summary/panel.h"

// How clear some memberships are. They go person by person, and people count by their weight.
namespace mmnl {

// One less the entropy of the memberships, as a part of the most that it could be.
double relative_entropy(const Panel& panel, std::span<const double> memberships);

// Hubert and Arabie's (1985) agreement between people's likeliest components under two models: 1 if they make
// the same groups, and about 0 if they agree by chance.
double adjusted_rand_index(const Panel& panel, std::span<const double> first, std::span<const double> second);

}  // namespace mmnl
