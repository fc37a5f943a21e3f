#pragma once

#include <span>

#include "summary/summary.h"

namespace mmnl {

bool has_zero_weights(const Panel& panel);

// Scales the named respondents' positive weights to average 1, and says whether there are any.
bool scale_survey_weights(Panel& panel);

// Gives every respondent the weight listed beside its id, scaled so that the positive ones average 1. Ids
// that the summary does not hold are ignored.
void apply_survey_weights(Summary& summary, const Names& respondents, std::span<const double> weights);

}  // namespace mmnl
