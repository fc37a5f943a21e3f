#pragma once

#include <span>

#include "summary/summary.h"

namespace mmnl {

// Scales the named respondents' weights to average 1, and says whether any is positive.
bool scale_survey_weights(Panel& panel);

// Gives every respondent the weight listed beside its id, scaled so that the summary's average 1. Ids that
// the summary does not hold are ignored.
void apply_survey_weights(Summary& summary, const Names& respondents, std::span<const double> weights);

}  // namespace mmnl
